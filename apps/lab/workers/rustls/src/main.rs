//! The worker for rustls on aws-lc-rs. docs/lab-bench.md gives the protocol.

mod config;
mod endpoint;
mod measure;
mod tcp;

use endpoint::{Endpoint, Side};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The version to which Cargo.toml pins a dependency.
fn version_of(name: &str) -> &'static str {
    include_str!("../Cargo.toml")
        .split_once(&format!("\n{name} = {{ version = \"="))
        .and_then(|(_, rest)| rest.split('"').next())
        .unwrap_or("of unknown version")
}

fn trace(ends: &mut [Endpoint; 2]) -> Outcome<Vec<String>> {
    let handshake = measure::run(ends, |_, step| step())?;
    let (rustls, crypto) = (version_of("rustls"), version_of("aws-lc-rs"));
    let mut fields = vec![
        format!("rustls {rustls} on aws-lc-rs {crypto}"),
        handshake.suite.into(),
    ];
    for flight in handshake.flights {
        fields.push(flight.iter().map(|byte| format!("{byte:02x}")).collect());
    }
    Ok(fields)
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, auth, suite, group] = &arguments[..] else {
        return Err("the arguments are FOLDER AUTH SUITE GROUP".into());
    };
    let configs = config::load(folder, auth, suite, group)?;
    let ends = &mut [Side::Client, Side::Server].map(|side| Endpoint::new(side, &configs));

    // Rust prints lists of numbers and of plain strings as JSON does.
    for line in std::io::stdin().lines() {
        let line = line?;
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["trace"] => println!("{:?}", trace(ends)?),
            ["time", count] => println!("{:?}", measure::time(ends, count.parse()?)?),
            ["weigh"] => println!("{:?}", measure::weigh(ends)?),
            ["serve", count] => tcp::serve(&mut ends[1], count.parse()?)?,
            ["connect", port, count] => {
                let visits = tcp::visit(&mut ends[0], port.parse()?, count.parse()?)?;
                println!("{visits:?}");
            }
            _ => return Err(format!("not a command: {line}").into()),
        }
    }
    Ok(())
}
