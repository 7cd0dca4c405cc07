//! One side of a connection, with the steps of `Contender` in apps/lab/contender.h.

use crate::config::Configs;
use crate::Outcome;
use rustls::{ClientConnection, Connection, HandshakeKind, ServerConnection};
use std::io::{ErrorKind, Read, Write};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Client,
    Server,
}

pub struct Endpoint<'a> {
    pub side: Side,
    // Kept between connections, so that they are neither timed nor weighed.
    pub incoming: Vec<u8>,
    pub outgoing: Vec<u8>,
    configs: &'a Configs,
    // Boxed, so that its size counts as heap, as the other libraries' contexts do.
    connection: Option<Box<Connection>>,
}

impl<'a> Endpoint<'a> {
    pub fn new(side: Side, configs: &'a Configs) -> Self {
        Self {
            side,
            incoming: Vec::new(),
            outgoing: Vec::new(),
            configs,
            connection: None,
        }
    }

    pub fn create(&mut self) -> Outcome<()> {
        let Configs { client, server } = self.configs;
        self.connection = Some(Box::new(match self.side {
            Side::Client => {
                ClientConnection::new(client.clone(), "server.test".try_into()?)?.into()
            }
            Side::Server => ServerConnection::new(server.clone())?.into(),
        }));
        Ok(())
    }

    /// Takes all that came in, and returns whether the handshake is complete.
    pub fn advance(&mut self) -> Outcome<bool> {
        let connection = self.connection.as_mut().ok_or("no connection")?;
        let mut unread = &self.incoming[..];
        while !unread.is_empty() {
            connection.read_tls(&mut unread)?;
            connection.process_new_packets()?;
        }
        self.incoming.clear();
        while connection.wants_write() {
            connection.write_tls(&mut self.outgoing)?;
        }
        Ok(!connection.is_handshaking())
    }

    /// Returns the suite's name, if the handshake was full and authenticated the peer.
    pub fn conclude(&mut self) -> Outcome<&'static str> {
        let connection = self.connection()?;
        let is_full = connection.handshake_kind() == Some(HandshakeKind::Full);
        connection
            .negotiated_cipher_suite()
            .and_then(|negotiated| negotiated.suite().as_str())
            .filter(|_| is_full && connection.peer_certificates().is_some())
            .ok_or("another kind of handshake took place".into())
    }

    pub fn destroy(&mut self) -> Outcome<()> {
        self.connection = None;
        Ok(())
    }

    pub fn send_byte(&mut self) -> Outcome<()> {
        self.connection()?.writer().write_all(&[0])?;
        self.advance().map(drop)
    }

    /// Returns false if it needs the other side.
    pub fn receive_byte(&mut self) -> Outcome<bool> {
        self.advance()?;
        match self.connection()?.reader().read_exact(&mut [0]) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
            result => Ok(result.map(|()| true)?),
        }
    }

    fn connection(&mut self) -> Outcome<&mut Connection> {
        Ok(self.connection.as_mut().ok_or("no connection")?)
    }
}
