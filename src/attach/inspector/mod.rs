//! The client of the inspector protocol. Every wait has a limit of time and of bytes.

mod connection;
mod evaluation;
mod messages;
mod parting;
#[cfg(target_os = "linux")]
mod relay;
mod session;
mod timed_stream;

#[cfg(target_os = "linux")]
pub use connection::HiddenUrl;
pub use connection::{Connection, dial};
pub use evaluation::RemoteId;
pub use messages::Notification;
pub use parting::hold_connection;
#[cfg(target_os = "linux")]
pub use relay::start_relay;
pub use session::{Limit, RequestId, Session, TargetThread, Trouble};

/// Each message is one frame, however large. A profile or a bundle's text can reach tens of megabytes.
const MOST_MESSAGE_BYTES: usize = 256 << 20;
