use ethogram_graph::{ActionId, Graph, Source, Target};

/// Something that one type does at least a fifth more often than the others, or hardly at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contrast<T> {
    /// The transition or action.
    pub what: T,
    /// Times per observation in this type.
    pub inside: f64,
    /// Times per observation in all other types.
    pub outside: f64,
    /// How well it tells the type from the others; only the order means anything.
    pub strength: f64,
}

/// Compares a type's counts with those of a whole log that includes it.
#[derive(Clone, Copy, Debug)]
pub struct Contrasts<'a> {
    /// The graph of the type's observations.
    pub own: &'a Graph,
    /// The graph of all observations.
    pub whole: &'a Graph,
}

impl Contrasts<'_> {
    /// The transitions that set the type apart, strongest first; none if it is the whole log.
    pub fn transitions(self) -> Vec<Contrast<(Source, Target)>> {
        let counts = self.own.edges().iter().map(|edge| {
            ((edge.from, edge.to), [edge.weight, self.whole.weight(edge.from, edge.to)])
        });
        self.ranked(counts)
    }

    /// The actions that set the type apart, strongest first.
    pub fn actions(self) -> Vec<Contrast<ActionId>> {
        let count = |action| [self.own, self.whole].map(|graph| graph.weight_leaving(action));
        self.ranked(self.own.actions().map(|action| (action, count(action))))
    }

    /// The actions that most other observations take and this type hardly does, commonest first.
    pub fn lacking(self) -> Vec<Contrast<ActionId>> {
        let rate = |count: f64, cases: f64| if cases > 0.0 { count / cases } else { 0.0 };
        let [own_cases, cases] =
            [self.own, self.whole].map(|graph| graph.weight_leaving(Source::Start));
        let contrast = |what| {
            let [own, all] = [self.own, self.whole].map(|graph| graph.weight_leaving(what));
            let (inside, outside) = (rate(own, own_cases), rate(all - own, cases - own_cases));
            Contrast { what, inside, outside, strength: outside.sqrt() - inside.sqrt() }
        };
        let mut found: Vec<_> = self
            .whole
            .actions()
            .map(contrast)
            .filter(|found| found.outside >= 0.7 && found.inside < 0.05)
            .collect();
        found.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        found
    }

    fn ranked<T>(self, counts: impl Iterator<Item = (T, [f64; 2])>) -> Vec<Contrast<T>> {
        let [own_cases, cases] =
            [self.own, self.whole].map(|graph| graph.weight_leaving(Source::Start));
        let [own_steps, steps] = [self.own, self.whole].map(Graph::total_weight);
        let contrast = |(what, [own, all]): (T, [f64; 2])| Contrast {
            what,
            inside: own / own_cases,
            outside: (all - own) / (cases - own_cases),
            // Shares of all steps, so that a type is not set apart by merely being long.
            strength: (own / own_steps).sqrt()
                - ((all - own + 1.0) / (steps - own_steps + 1.0)).sqrt(),
        };
        let telling =
            |found: &Contrast<T>| found.strength > 0.0 && found.inside > 1.2 * found.outside;
        let mut found: Vec<_> = counts.map(contrast).filter(telling).collect();
        found.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        found
    }
}
