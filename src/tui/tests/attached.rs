//! The live explorer, with the process's news made up.

use std::sync::Arc;

use super::{Session, assert_has};
use crate::attach::{News, SampleKind, Vitals};
use crate::load::Completeness;
use crate::testing::DEMO;
use crate::tui::events::Event;
use crate::tui::{ExplorerOptions, Live};

impl Session {
    /// With half a minute of readings, and no sample yet.
    fn attached(size: (u16, u16)) -> Self {
        let live = Live {
            title: "server.js (pid 42), Node 24.0.0".to_owned(),
            folder: "v8scope-1".into(),
            advice_on_maps: "maps need a restart".to_owned(),
            is_in_front: true,
            ..Live::default()
        };
        let options = ExplorerOptions {
            live: Some(live),
            ..ExplorerOptions::default()
        };
        let mut session = Self::with_options(&DEMO, options, size);
        session.app.take_effects();
        for second in 1..=30 {
            session = session.hearing(News::Vitals(Vitals {
                stuck_at: None,
                heap_used: (30 + second) << 20,
                rss: Some(200 << 20),
                cpu_share: Some(0.5),
                longest_pause_us: Some(second % 7 * 1000),
                longest_delay_us: None,
            }));
        }
        session
    }

    fn hearing(mut self, news: News) -> Self {
        self.app.update(Event::Live(news));
        self.settle();
        self
    }

    /// The demo's file of that name stands in for the sample.
    fn sampled(self, kind: SampleKind, name: &str) -> Self {
        self.hearing(News::Sampled(kind, Ok(name.into())))
            .grown_to(Arc::clone(&DEMO), Completeness::SoFar)
    }
}

#[test]
fn the_charts_have_the_screen_and_then_a_strip() {
    let session = Session::attached((80, 24))
        .keys("P")
        .hearing(News::Progress(SampleKind::Profile, 0.4));
    insta::assert_snapshot!("live", session.screen());
    let session = session.sampled(SampleKind::Profile, "run1-profile.log");
    assert_has(session.screen(), "[hot-lines]");
    assert_has(session.screen(), " heap 60.0 MiB   RSS 200.0 MiB   CPU 50%");
    assert_has(session.keys("0").screen(), "[0 Live]");
}

#[test]
fn every_size_of_screen_can_be_drawn() {
    for size in [(0, 0), (1, 1), (4, 30), (30, 4), (20, 14), (300, 90)] {
        let session = Session::attached(size)
            .keys("?⎋P")
            .sampled(SampleKind::Profile, "run1-profile.log");
        assert_eq!(session.outside, ["CPU profile"]);
    }
}

#[test]
fn a_snapshot_takes_a_second_press_after_its_cost_is_stated() {
    let session = Session::attached((80, 24)).keys("H");
    assert_has(
        session.screen(),
        "H again stops it: up to 18 s, and 1.1 GiB more memory",
    );
    let session = session.keys("jH");
    assert!(session.outside.is_empty());
    assert_eq!(session.keys("H").outside, ["heap snapshot"]);
}

#[test]
fn a_series_of_snapshots_lands_on_the_verdict() {
    let session = Session::attached((80, 24)).keys("HH");
    assert_has(
        session
            .sampled(SampleKind::Snapshot, "run2-after.heapsnapshot")
            .screen(),
        "[leaks]",
    );
}

#[test]
fn a_periodic_sample_leaves_the_user_where_they_are() {
    let session =
        Session::attached((80, 24)).sampled(SampleKind::Snapshot, "run2-after.heapsnapshot");
    assert_has(session.screen(), "[0 Live]1 Over");
}

#[test]
fn a_refusal_and_the_end_are_told_in_full() {
    let refusal = News::Sampled(SampleKind::Snapshot, Err("it does not fit".to_owned()));
    let session = Session::attached((80, 24)).keys("HH").hearing(refusal);
    assert_has(session.screen(), "no heap snapshot: it does not fit");
    let session = session
        .hearing(News::Ended("the program has ended".to_owned()))
        .keys("Pq");
    assert_has(session.screen(), "the program has ended");
    assert_eq!(session.outside, ["heap snapshot", "quit"]);
}
