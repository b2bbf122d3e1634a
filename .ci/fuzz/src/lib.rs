/// A target for one kind of file. Inputs that have become another kind are tried, but not mutated further.
#[macro_export]
macro_rules! fuzz_format {
    ($format:ident) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
            use v8scope::exercise::{Format, every_table};

            every_table(bytes);
            if Format::$format.is_that_of(bytes) {
                libfuzzer_sys::Corpus::Keep
            } else {
                libfuzzer_sys::Corpus::Reject
            }
        });
    };
}
