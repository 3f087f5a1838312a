//! The cache that passes get analyses from.

use std::any::Any;
use std::sync::Arc;

use super::Preserved;
use crate::{Body, Context};

/// Facts about one function that can be computed on demand.
pub trait Analysis: Any + Send + Sync + Sized {
    /// The least that a pass must preserve for the result to hold.
    const NEEDS: Preserved;

    /// Computes the result, taking other analyses from `analyses`.
    fn compute(cx: &Context, body: &Body, analyses: &mut Analyses) -> Self;
}

/// The analyses computed so far for one function, and buffers that a thread reuses from one function to the next.
#[derive(Default)]
pub struct Analyses {
    results: Vec<(Preserved, Arc<dyn Any + Send + Sync>)>,
    scratch: Vec<Box<dyn Any + Send>>,
}

impl Analyses {
    /// The analysis `A` of `body`, computed unless it is cached. It does not borrow the body.
    pub fn get<A: Analysis>(&mut self, cx: &Context, body: &Body) -> Arc<A> {
        self.cached().unwrap_or_else(|| {
            let result = Arc::new(A::compute(cx, body, self));
            self.results.push((A::NEEDS, result.clone()));
            result
        })
    }

    /// The analysis `A`, if it is cached.
    pub fn cached<A: Analysis>(&self) -> Option<Arc<A>> {
        self.results.iter().find(|(_, result)| result.is::<A>())?.1.clone().downcast().ok()
    }

    /// Forgets what may no longer hold. The runner of passes does so after each; a pass may do so midway.
    pub fn invalidate(&mut self, preserved: Preserved) {
        self.results.retain(|&(needs, _)| preserved != Preserved::Nothing && needs <= preserved);
    }

    /// Takes the buffers of type `T` that [`Analyses::keep_scratch`] kept, as they were, or new ones.
    pub fn take_scratch<T: Any + Send + Default>(&mut self) -> Box<T> {
        let kept = self.scratch.iter().position(|scratch| scratch.is::<T>());
        kept.and_then(|at| self.scratch.swap_remove(at).downcast().ok()).unwrap_or_default()
    }

    /// Keeps buffers for the next function on this thread.
    pub fn keep_scratch<T: Any + Send>(&mut self, scratch: Box<T>) {
        self.scratch.push(scratch);
    }
}
