use maud::{Markup, html};

use super::{Page, figure};
use crate::charts::{arrivals, durations};

impl Page<'_> {
    /// `None` if the log has no times.
    pub(super) fn time(&self) -> Option<Markup> {
        let with_cases = self.drawn_types().filter(|&kind| self.census.types[kind].cases > 0);
        let rows = with_cases.map(|kind| Some((self.name(kind), self.census.durations(kind)?)));
        let rows: Vec<_> = rows.collect::<Option<_>>()?;
        Some(html! {
            .figures {
                (figure("How long cases take", "The figure is the median. The box holds half of the cases, and the line 80%. An open case counts as lasting at least as long as it has.", &durations(&rows)))
                @if let Some(arrivals) = arrivals(self.report.observations, self.report.assignments) {
                    (figure("When cases arrive", "By the time of their first event.", &arrivals))
                }
            }
        })
    }
}
