use rayon::prelude::*;

use crate::events::Batch;
use crate::{Error, Reader};

impl Reader<'_> {
    /// Parses the parts of a file on all threads. Meanwhile one thread appends the last round's
    /// batches in order and reads ahead, so the first fault in the file is the one reported.
    pub(crate) fn parse_all<P: Send>(
        &mut self,
        mut parts: impl Iterator<Item = Result<P, Error>> + Send,
        parse: impl Fn(&P) -> Result<Batch, Error> + Sync,
    ) -> Result<(), Error> {
        let round = (4 * rayon::current_num_threads()).min(64);
        let mut read: Vec<Result<P, Error>> = Vec::new();
        let mut parsed: Vec<Result<Batch, Error>> = Vec::new();
        let mut reading = true;
        while reading || !read.is_empty() || !parsed.is_empty() {
            self.progress.report("reading")?;
            let append_and_read = || {
                parsed.into_iter().try_for_each(|batch| self.events.append(batch?))?;
                let mut next = Vec::new();
                while reading && next.len() < round {
                    let part = parts.next();
                    reading = matches!(part, Some(Ok(_)));
                    next.extend(part);
                }
                Ok::<_, Error>(next)
            };
            let parse_round =
                || read.into_par_iter().with_max_len(1).map(|part| parse(&part?)).collect();
            let (next, batches) = rayon::join(append_and_read, parse_round);
            (read, parsed) = (next?, batches);
        }
        Ok(())
    }
}
