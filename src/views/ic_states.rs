//! The word and the colour for the state of an inline cache.

use crate::table::Tone;
use crate::v8log::IcState;

/// V8 has more states than a programmer needs to tell apart. Reports keep them all.
pub fn name_of_state(state: IcState) -> &'static str {
    match state {
        IcState::NoFeedback => "cold code",
        IcState::Uninitialized | IcState::Premonomorphic => "unused",
        IcState::Monomorphic | IcState::RecomputeHandler => "monomorphic",
        IcState::Polymorphic | IcState::Homomorphic | IcState::MegaDom => "polymorphic",
        IcState::Generic | IcState::Megamorphic => "megamorphic",
    }
}

pub fn tone_of_state(state: IcState) -> Tone {
    match state {
        IcState::NoFeedback => Tone::Dim,
        _ if state.is_megamorphic() => Tone::Bad,
        _ if state.is_mixed() => Tone::Warning,
        _ => Tone::Plain,
    }
}
