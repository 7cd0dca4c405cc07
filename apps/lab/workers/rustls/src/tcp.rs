//! One side over TCP, as in ../../tcp.cpp.

use crate::endpoint::Endpoint;
use crate::Outcome;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

fn flush(end: &mut Endpoint, stream: &mut TcpStream) -> Outcome<()> {
    stream.write_all(&end.outgoing)?;
    end.outgoing.clear();
    Ok(())
}

fn run_until<'a>(
    end: &mut Endpoint<'a>,
    stream: &mut TcpStream,
    done: fn(&mut Endpoint<'a>) -> Outcome<bool>,
) -> Outcome<()> {
    let mut buffer = [0; 1 << 14];
    while !done(end)? {
        flush(end, stream)?;
        match stream.read(&mut buffer)? {
            0 => return Err("the peer closed the connection".into()),
            count => end.incoming.extend(&buffer[..count]),
        }
    }
    Ok(())
}

fn shake_hands(end: &mut Endpoint, stream: &mut TcpStream) -> Outcome<()> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(PATIENCE)?;
    end.create()?;
    run_until(end, stream, Endpoint::advance)?;
    end.conclude().map(drop)
}

/// Prints a free port, and takes `count` connections on it.
pub fn serve(end: &mut Endpoint, count: usize) -> Outcome<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    // Only a stream has the call that also limits the wait in accept().
    TcpStream::from(OwnedFd::from(listener.try_clone()?)).set_read_timeout(PATIENCE)?;
    println!("{}", listener.local_addr()?.port());
    for stream in listener.incoming().take(count) {
        let stream = &mut stream?;
        shake_hands(end, stream)?;
        run_until(end, stream, Endpoint::receive_byte)?;
        end.send_byte()?;
        flush(end, stream)?;
        end.destroy()?;
    }
    Ok(())
}

/// Wall time until each connection is open and until its first byte, in microseconds.
pub fn visit(end: &mut Endpoint, port: u16, count: usize) -> Outcome<[Vec<f64>; 2]> {
    let (mut connect_us, mut first_byte_us) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let start = Instant::now();
        let stream = &mut TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        connect_us.push(start.elapsed().as_secs_f64() * 1e6);
        shake_hands(end, stream)?;
        end.send_byte()?;
        run_until(end, stream, Endpoint::receive_byte)?;
        first_byte_us.push(start.elapsed().as_secs_f64() * 1e6);
        end.destroy()?;
    }
    Ok([connect_us, first_byte_us])
}
