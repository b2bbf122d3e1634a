//! The client of the inspector protocol. Every wait has a limit of time and of bytes.

mod connection;
mod evaluation;
mod messages;
mod parting;
mod session;
mod timed_stream;

pub use connection::{Connection, dial};
pub use evaluation::RemoteId;
pub use messages::Notification;
pub use parting::hold_connection;
pub use session::{Isolate, Limit, RequestId, Session, Trouble};
