//! Keys that come faster than their tables.

use super::{Session, assert_has};
use crate::testing::DEMO;
use crate::tui::app::Effect;
use crate::tui::jobs::Job;

fn loading() -> Session {
    Session::unsettled(&DEMO, "overview", (80, 24))
}

#[test]
fn keys_that_are_typed_during_a_load_do_what_they_would_at_leisure() {
    for keys in ["2/flgon⏎⎋pp:ics⏎jj⏎⌫j", "2/coupon", "jo2/q⏎", "?q3"] {
        let mut hurried = loading();
        hurried.send_all(keys);
        hurried.settle();
        let at_leisure = Session::demo("overview").keys(keys);
        assert_eq!(hurried.selected(), at_leisure.selected(), "{keys}");
        assert_eq!(hurried.outside, at_leisure.outside, "{keys}");
    }
}

#[test]
fn no_letter_of_a_search_is_taken_for_a_command() {
    let mut session = loading();
    session.send_all("2/coupon");
    session.settle();
    assert_has(session.screen(), "/coupon matches");
}

#[test]
fn q_quits_while_the_files_are_still_loading() {
    for keys in ["jjq", "2/coupon⏎q"] {
        let mut session = loading();
        session.send_all(keys);
        assert!(matches!(
            session.app.take_effects().last(),
            Some(Effect::Quit(Ok(())))
        ));
        assert!(session.app.progress.unwrap().is_cancelled());
    }
}

#[test]
fn each_letter_of_a_search_cancels_the_table_before() {
    let mut session = Session::demo("objects");
    session.send_all("/ses");
    let effects = session.app.take_effects().into_iter();
    let jobs: Vec<_> = effects
        .filter_map(|effect| {
            if let Effect::Run(job) = effect {
                Some(job)
            } else {
                None
            }
        })
        .collect();
    assert_eq!(
        jobs.iter()
            .map(|job| job.is_cancelled())
            .collect::<Vec<_>>(),
        [true, true, false]
    );
    assert!(jobs.iter().all(|job| matches!(**job, Job::Show(..))));
}

#[test]
fn a_cancelled_build_gives_no_table() {
    let view = crate::views::catalogue::table_named("maps").unwrap();
    let context = view.context(&DEMO, Default::default()).on_screen(None);
    context.cancellation.cancel();
    assert_eq!(view.sheet(&context).err().unwrap().to_string(), "cancelled");
}
