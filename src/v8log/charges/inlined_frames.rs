//! A log's stacks with the functions that were inlined, which have no frames of their own.

use super::{CodePoint, Positions};
use crate::base::{HashMap, define_id};
use crate::profile::{FunctionId, Profile, Sample, StackId, StacksBuilder};
use crate::v8log::Log;

define_id!(InliningFramesId);

/// A frame in code that has functions inlined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InliningFrame {
    /// How many frames of its stack are further out.
    pub depth: u32,
    /// Inside the instruction that is running, or calling.
    pub point: CodePoint,
}

impl Log {
    /// The same samples as the log's own profile has. It is worked out once.
    pub fn with_inlined_frames<'a>(&self, profile: &'a Profile) -> &'a Profile {
        let has_none = self
            .tick_paths
            .inlining_frames
            .iter()
            .all(|frames| frames.is_empty());
        if has_none {
            return profile;
        }
        profile
            .with_inlined_frames
            .get_or_init(|| Box::new(self.unfold(profile)))
    }

    fn unfold(&self, profile: &Profile) -> Profile {
        let paths = &self.tick_paths;
        let mut unfolder = Unfolder {
            profile,
            positions: Positions::new(self),
            inlined_at: HashMap::new(),
            stacks: StacksBuilder::default(),
        };
        let mut unfolded = HashMap::new();
        let ticks = profile.samples.iter().zip(&paths.inlining_of_samples);
        let samples = ticks.map(|(&sample, &frames)| Sample {
            stack: *unfolded
                .entry((sample.stack, frames))
                .or_insert_with(|| unfolder.stack(sample.stack, &paths.inlining_frames[frames])),
            ..sample
        });
        Profile {
            samples: samples.collect(),
            stacks: unfolder.stacks.finish().into(),
            functions: profile.functions.clone(),
            ..Profile::default()
        }
    }
}

struct Unfolder<'a> {
    profile: &'a Profile,
    positions: Positions<'a>,
    /// Innermost first.
    inlined_at: HashMap<CodePoint, Vec<FunctionId>>,
    stacks: StacksBuilder,
}

impl Unfolder<'_> {
    /// `frames` come outermost first.
    fn stack(&mut self, stack: StackId, frames: &[InliningFrame]) -> StackId {
        let stacks = &self.profile.stacks;
        let callers = std::iter::successors(Some(stack), |&stack| stacks.caller(stack));
        let mut functions: Vec<_> = callers.map(|stack| stacks.function(stack)).collect();
        functions.reverse();

        let mut frames = frames.iter().peekable();
        let mut all = Vec::new();
        for (depth, function) in (0..).zip(functions) {
            all.push(function);
            if let Some(frame) = frames.next_if(|frame| frame.depth == depth) {
                all.extend(self.functions_inlined_at(frame.point).iter().rev());
            }
        }
        let unfolded = self.stacks.stack_of(all.into_iter());
        unfolded.expect("a stack has a frame")
    }

    fn functions_inlined_at(&mut self, point: CodePoint) -> &[FunctionId] {
        self.inlined_at.entry(point).or_insert_with(|| {
            let mut places = self.positions.at(point);
            // The last is the frame's own function.
            places.pop();
            places.into_iter().map(|place| place.function).collect()
        })
    }
}
