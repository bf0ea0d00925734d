//! The chances with which an agent takes its next step.

use super::walk::Walk;
use crate::Target;
use crate::model::Program;

impl Walk {
    /// Each way on, in the order of the actions' ids, and then the end.
    pub(super) fn chances(&self, program: &Program) -> Vec<(Target, f64)> {
        self.peek(program, |row_index, history| {
            let row = &program.rows[row_index];
            let mut chances: Vec<(Target, f64)> = program.successors(row).collect();
            let (actions, end) = chances.split_at_mut(row.slot_range().len());
            if program.follows_habits(row_index, history) {
                program.apply_habits(row, &self.habits, actions);
            }
            end.iter_mut().for_each(|(_, chance)| *chance *= program.end_factor(history));
            normalized(chances)
        })
    }

    pub(super) fn may_take_any(&self, program: &Program, targets: &[Target]) -> bool {
        self.peek(program, |row, _| {
            program.successors(&program.rows[row]).any(|(to, _)| targets.contains(&to))
        })
    }
}

pub(super) fn normalized(mut chances: Vec<(Target, f64)>) -> Vec<(Target, f64)> {
    chances.retain(|&(_, chance)| chance > 0.0);
    let total: f64 = chances.iter().map(|(_, chance)| chance).sum();
    chances.iter_mut().for_each(|(_, chance)| *chance /= total);
    chances
}
