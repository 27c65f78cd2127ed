//! Finds the most promising conditions from histograms. It only proposes: `significance` decides.

use std::f64::consts::LN_2;

use itertools::Itertools;
use rayon::prelude::*;

use super::features::{Feature, FeatureKind, LEAST_ROWS};
use super::outcomes::{ErrorSums, Population};
use super::significance::{divergence, sign_evidence};
use crate::results::Operator;

/// A subset with a larger share of the rows is the normal case, not a weak spot.
const LARGEST_SHARE: f64 = 0.75;
/// The features that are crossed with each other in full. With more, the most promising are.
const MOST_CROSSED: usize = 32;
/// This many of the best conditions, and of the best words, are each tried with every other condition.
const ANCHORS: usize = 4;
const WORD_ANCHORS: usize = 6;
/// This many of the best pairs have their cuts moved to the best places.
const REFINED: usize = 4;
/// Refining cannot make a pair with less merit significant.
const LEAST_MERIT_TO_REFINE: f64 = -4.0;
/// Rows whose sums stay in the processor's cache while they are crossed.
const BLOCK: usize = 1024;

/// A feature and one of its tests, by their indices.
pub(super) type Clause = (usize, usize);

#[derive(Debug, Clone, Copy)]
pub(super) struct SpotCandidate {
    pub first: Clause,
    pub second: Option<Clause>,
    /// The negative logarithm of its share of the significance level.
    pub cost: f64,
    /// Its log likelihood ratio minus its cost. A significant candidate has about 0 or more.
    pub merit: f64,
}

impl SpotCandidate {
    pub fn clauses(&self) -> impl Iterator<Item = Clause> + use<> {
        [self.first].into_iter().chain(self.second)
    }

    /// For each row of the model, whether it meets the clauses.
    pub fn rows_meeting(&self, features: &[Feature]) -> Vec<bool> {
        let mut meets = features[self.first.0].rows_meeting(self.first.1);
        if let Some((feature, test)) = self.second {
            meets.iter_mut().zip(features[feature].rows_meeting(test)).for_each(|(meets, second)| *meets &= second);
        }
        meets
    }
}

pub(super) struct Screen<'a> {
    pub features: &'a [Feature],
    pub population: &'a Population<'a>,
    /// The multiple-testing cost of choosing this population.
    pub cost: f64,
}

fn best_first(candidates: impl IntoIterator<Item = SpotCandidate>) -> Vec<SpotCandidate> {
    candidates.into_iter().sorted_by(|left, right| right.merit.total_cmp(&left.merit)).collect()
}

impl Screen<'_> {
    /// The best of each feature and of each pair of features, the best first.
    pub fn candidates(&self) -> Vec<SpotCandidate> {
        let Population { rows, terms, .. } = self.population;
        let alone = |feature: usize| {
            let histogram = Histogram::of(&self.features[feature], rows, terms);
            (self.singles(feature, &histogram), self.best_range(feature, &histogram))
        };
        let (singles, ranges): (Vec<_>, Vec<_>) = (0..self.features.len()).into_par_iter().map(alone).unzip();
        let singles = best_first(singles.into_iter().flatten());

        let is_word = |single: &&SpotCandidate| self.features[single.first.0].kind == FeatureKind::Words;
        let words = singles.iter().filter(is_word).take(WORD_ANCHORS);
        let anchors = words.chain(singles.iter().filter(|single| !is_word(single)).take(ANCHORS)).collect_vec();
        let partners = |anchor: &&SpotCandidate| self.partners(anchor.first, 0..self.features.len());
        let anchored: Vec<SpotCandidate> = anchors.par_iter().flat_map_iter(partners).collect();
        let pairs = best_first(self.crossed(&singles).into_iter().chain(anchored).chain(ranges.into_iter().flatten()));

        let promising = pairs.iter().take(REFINED).filter(|pair| pair.merit > LEAST_MERIT_TO_REFINE).collect_vec();
        let refined: Vec<SpotCandidate> = promising.par_iter().map(|&&pair| self.refined(pair)).collect();
        let all = best_first(singles.into_iter().chain(refined).chain(pairs));
        all.into_iter().unique_by(|candidate| candidate.clauses().sorted().collect_vec()).collect()
    }

    /// Single conditions get half of the significance level and pairs the other half. A pair can be named in two
    /// orders.
    #[inline]
    fn cost(&self, first: Clause, second: Option<Clause>) -> f64 {
        let of = |(feature, test): Clause| self.features[feature].tests[test].cost;
        self.cost + of(first) + second.map_or(LN_2, of)
    }

    /// Replaces `best` with these clauses if the rows that meet them, with these sums, have more merit.
    #[inline]
    fn offer(&self, best: &mut Option<SpotCandidate>, first: Clause, second: Option<Clause>, inside: ErrorSums) {
        let total = self.population.total;
        let (excess, outside) = (inside.bad - inside.expected, total - inside);
        if excess < 0.5 || inside.weight < LEAST_ROWS - 0.5 || inside.weight > LARGEST_SHARE * total.weight {
            return;
        }
        let cost = self.cost(first, second);
        let to_beat = best.map_or(f64::NEG_INFINITY, |best| best.merit);
        // Pearson's statistic is cheap, and no smaller than the log likelihood ratio.
        let precision = |part: ErrorSums| part.weight / (part.expected * (part.weight - part.expected));
        if excess * excess * (precision(inside) + precision(outside)) - cost <= to_beat {
            return;
        }
        let of_part = |part: ErrorSums| {
            divergence(part.bad, part.expected) + divergence(part.weight - part.bad, part.weight - part.expected)
        };
        let mut evidence = of_part(inside) + of_part(outside);
        if self.population.is_comparison() {
            // Many broken rows are not enough. Candidates that cannot pass the other two tests must not displace the
            // rest.
            let weakest = sign_evidence(inside.bad, inside.fixed).min(net_loss_evidence(inside, outside));
            evidence = if weakest < cost { evidence.min(weakest) } else { evidence };
        }
        if evidence - cost > to_beat {
            *best = Some(SpotCandidate { first, second, cost, merit: evidence - cost });
        }
    }

    /// A feature's best test, or its best few words.
    fn singles(&self, feature: usize, histogram: &Histogram) -> Vec<SpotCandidate> {
        let (own, mut best, mut found) = (&self.features[feature], None, Vec::new());
        for (at, test) in own.tests.iter().enumerate() {
            self.offer(&mut best, (feature, at), None, histogram.sum(test.bins.start, test.bins.end));
            if own.kind == FeatureKind::Words {
                found.extend(best.take());
            }
        }
        best_first(found.into_iter().chain(best)).into_iter().take(WORD_ANCHORS).collect()
    }

    fn best_range(&self, feature: usize, histogram: &Histogram) -> Option<SpotCandidate> {
        let (own, mut best) = (&self.features[feature], None);
        let upper_bounds = own.tests_with(Operator::Below).map(|(at, test)| (at, test.bins.end)).collect_vec();
        for (from, lower) in own.tests_with(Operator::AtLeast) {
            for &(to, end) in upper_bounds.iter().filter(|&&(_, end)| end > lower.bins.start) {
                self.offer(&mut best, (feature, from), Some((feature, to)), histogram.sum(lower.bins.start, end));
            }
        }
        best
    }

    /// For each of `features`, the test that goes best with the anchor.
    fn partners(&self, anchor: Clause, features: impl Iterator<Item = usize>) -> Vec<SpotCandidate> {
        let (meets, Population { rows, terms, .. }) = (self.features[anchor.0].rows_meeting(anchor.1), self.population);
        let places = rows.iter().positions(|&row| meets[row as usize]);
        let (rows, terms): (Vec<u32>, Vec<ErrorSums>) = places.map(|place| (rows[place], terms[place])).unzip();
        let best_of = |feature: usize| {
            let (histogram, mut best) = (Histogram::of(&self.features[feature], &rows, &terms), None);
            for (at, test) in self.features[feature].tests.iter().enumerate().filter(|&(at, _)| (feature, at) != anchor)
            {
                self.offer(&mut best, anchor, Some((feature, at)), histogram.sum(test.bins.start, test.bins.end));
            }
            best
        };
        features.filter_map(best_of).collect()
    }

    /// Chooses each clause again while the other is held fixed.
    fn refined(&self, mut pair: SpotCandidate) -> SpotCandidate {
        for _ in 0..3 {
            let Some(second) = pair.second else { break };
            let features = (0..self.features.len())
                .filter(|&feature| self.features[feature].column.name == self.features[pair.first.0].column.name);
            pair = best_first(self.partners(second, features)).first().copied().unwrap_or(pair);
        }
        pair
    }

    /// The best pair of coarse tests for each two features. It finds pairs of which neither half stands out alone.
    fn crossed(&self, singles: &[SpotCandidate]) -> Vec<SpotCandidate> {
        let by_priority = singles.iter().map(|single| single.first.0).chain(0..self.features.len()).unique();
        let crossed = by_priority.filter(|&it| !self.features[it].coarse_bins.is_empty()).take(MOST_CROSSED);
        let coarse = |feature: usize| Coarse::of(feature, &self.features[feature], &self.population.rows);
        let all: Vec<Coarse> = crossed.sorted().collect_vec().into_par_iter().map(coarse).collect();
        (0..all.len())
            .into_par_iter()
            .with_max_len(1)
            .flat_map_iter(|at| self.cross(&all[at], &all[at + 1..]))
            .collect()
    }

    fn cross(&self, first: &Coarse, others: &[Coarse]) -> Vec<SpotCandidate> {
        // A row and a column of zeros come first, for the running sums.
        let table_for = |other: &Coarse| vec![ErrorSums::default(); (first.count + 1) * (other.count + 1)];
        let mut tables: Vec<Vec<ErrorSums>> = others.iter().map(table_for).collect();
        for (block, terms) in self.population.terms.chunks(BLOCK).enumerate() {
            for (other, table) in others.iter().zip(&mut tables) {
                let bins = first.bins[block * BLOCK..].iter().zip(&other.bins[block * BLOCK..]);
                for (&term, (&down, &across)) in terms.iter().zip(bins) {
                    table[(usize::from(down) + 1) * (other.count + 1) + usize::from(across) + 1] += term;
                }
            }
        }
        let best_of = |(other, mut table): (&Coarse, Vec<ErrorSums>)| {
            let (width, mut best) = (other.count + 1, None);
            for cell in (width..table.len()).filter(|cell| cell % width > 0) {
                table[cell] = table[cell] + table[cell - 1] + table[cell - width] - table[cell - width - 1];
            }
            for &(test, top, bottom) in &first.tests {
                let strip = (0..width).map(|at| table[bottom * width + at] - table[top * width + at]).collect_vec();
                for &(partner, left, right) in &other.tests {
                    let second = Some((other.feature, partner));
                    self.offer(&mut best, (first.feature, test), second, strip[right] - strip[left]);
                }
            }
            best
        };
        others.iter().zip(tables).filter_map(best_of).collect()
    }
}

/// Half the square of Welch's statistic for the net loss of two parts.
fn net_loss_evidence(inside: ErrorSums, outside: ErrorSums) -> f64 {
    let mean = |part: ErrorSums| part.net_loss() / part.weight;
    let variance =
        |part: ErrorSums| ((part.bad + part.fixed) / part.weight - mean(part).powi(2)).max(0.0) / part.weight;
    (mean(inside) - mean(outside)).max(0.0).powi(2) / (variance(inside) + variance(outside)).max(1e-300) / 2.0
}

/// Running sums over a feature's bins.
struct Histogram(Vec<ErrorSums>);

impl Histogram {
    fn of(feature: &Feature, rows: &[u32], terms: &[ErrorSums]) -> Self {
        let mut sums = vec![ErrorSums::default(); feature.bins + 1];
        feature.for_each_bin(rows, terms, |bin, term| sums[usize::from(bin) + 1] += term);
        (1..sums.len()).for_each(|bin| sums[bin] = sums[bin] + sums[bin - 1]);
        Self(sums)
    }

    #[inline]
    fn sum(&self, start: u16, end: u16) -> ErrorSums {
        self.0[usize::from(end)] - self.0[usize::from(start)]
    }
}

/// A feature on its coarse grid.
struct Coarse {
    feature: usize,
    count: usize,
    /// For each row of the population.
    bins: Vec<u8>,
    /// Each coarse test's index, and where its bins start and end.
    tests: Vec<(usize, usize, usize)>,
}

impl Coarse {
    fn of(place: usize, feature: &Feature, rows: &[u32]) -> Self {
        let tests = feature.tests.iter().enumerate().filter_map(|(at, test)| Some((at, test.coarse.clone()?)));
        Self {
            feature: place,
            count: feature.coarse_bins.last().map_or(0, |&last| usize::from(last) + 1),
            bins: rows.iter().map(|&row| feature.coarse_bins[usize::from(feature.bins_of(row)[0])]).collect(),
            tests: tests.map(|(at, bins)| (at, bins.start.into(), bins.end.into())).collect(),
        }
    }
}
