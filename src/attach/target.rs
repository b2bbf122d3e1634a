//! What to attach to, as the user names it.

use std::net::{SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};

const FORMS: &str = "give a pid, or HOST:PORT such as 127.0.0.1:9230";

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Pid(i32),
    Address(Address),
}

/// An inspector that is open already.
#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub host_and_port: String,
    /// From a `ws://` URL, which names one page or program. Without it the inspector is asked.
    pub path: Option<String>,
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Ok(pid) = text.parse() {
            // To `kill`, 0 and negative numbers are whole groups of processes.
            ensure!(pid > 0, FORMS);
            return Ok(Self::Pid(pid));
        }
        let rest = text.strip_prefix("ws://").unwrap_or(text);
        let (host_and_port, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = host_and_port.rsplit_once(':').context(FORMS)?;
        ensure!(!host.is_empty() && port.parse::<u16>().is_ok(), FORMS);
        Ok(Self::Address(Address {
            host_and_port: host_and_port.to_owned(),
            path: (path.len() > 1).then(|| path.to_owned()),
        }))
    }
}

impl Address {
    pub fn resolve(&self) -> Result<Vec<SocketAddr>> {
        let found = self.host_and_port.to_socket_addrs();
        Ok(found.context("cannot find that host")?.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_a_pid_an_address_or_a_url() {
        let address = |host_and_port: &str, path: Option<&str>| {
            Some(Target::Address(Address {
                host_and_port: host_and_port.to_owned(),
                path: path.map(str::to_owned),
            }))
        };
        assert_eq!("12".parse().ok(), Some(Target::Pid(12)));
        assert_eq!("[::1]:80".parse().ok(), address("[::1]:80", None));
        assert_eq!("ws://a:1/b/c".parse().ok(), address("a:1", Some("/b/c")));
        for wrong in ["0", "-1", "node", ":80", "a:http", "99999999999"] {
            assert!(wrong.parse::<Target>().is_err(), "{wrong}");
        }
    }
}
