//! The times within one case, whose actions may overlap.

pub(crate) const SECOND: f64 = 1e9;

/// Nanoseconds since the case began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stopwatch {
    /// When the latest action started.
    pub(crate) started: i64,
    /// When all actions so far are over.
    pub(crate) free: i64,
}

/// What lies between the actions so far and the start of the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gap {
    /// This many seconds in which nothing is done.
    Wait(f64),
    /// It starts once this share of the time is gone from the last start until all are over.
    Overlap(f64),
}

impl Gap {
    /// The seconds in which nothing is done.
    #[inline]
    pub fn wait(self) -> f64 {
        match self {
            Self::Wait(seconds) => seconds,
            Self::Overlap(_) => 0.0,
        }
    }
}

impl Stopwatch {
    #[inline]
    pub(crate) fn gap_until(self, start: i64) -> Gap {
        let start = start.max(self.started);
        if start >= self.free {
            return Gap::Wait((start - self.free) as f64 / SECOND);
        }
        Gap::Overlap((start - self.started) as f64 / (self.free - self.started) as f64)
    }

    /// When an action starts after a gap.
    #[inline]
    pub(crate) fn after(self, gap: Gap) -> i64 {
        match gap {
            Gap::Wait(seconds) => self.free.saturating_add(nanoseconds(seconds)),
            Gap::Overlap(share) => {
                let running = self.free - self.started;
                self.started + nanoseconds(share * running as f64 / SECOND).min(running)
            }
        }
    }

    /// An action that is said to start before the last one starts with it.
    #[inline]
    pub(crate) fn start(&mut self, at: i64) {
        self.started = self.started.max(at);
        self.free = self.free.max(at);
    }

    #[inline]
    pub(crate) fn run_for(&mut self, duration: i64) {
        self.free = self.free.max(self.started.saturating_add(duration));
    }
}

/// Milliseconds are enough for all but the shortest times, and easier to read.
#[inline]
pub(crate) fn nanoseconds(seconds: f64) -> i64 {
    if seconds < 0.1 {
        return (seconds * SECOND + 0.5) as i64;
    }
    ((seconds * 1e3 + 0.5) as i64).saturating_mul(1_000_000)
}
