//! Whether a series of nightly values has slowly declined: the self-starting CUSUM of Hawkins (1987).

/// Half of the shift, in standard deviations, that the sum is tuned to find.
const ALLOWANCE: f64 = 0.25;
/// For series up to this long, the limit that the sum exceeds in 5% of series without drift. Each is from 10,000
/// simulated series.
const LIMITS: [(usize, f64); 2] = [(90, 9.36), (365, 12.18)];
const FIRST_JUDGED: usize = 3;
const SAME: f64 = 1e-9;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Decline {
    /// The index of the first value of the decline.
    pub start: usize,
    /// The mean of the values before that.
    pub before: f64,
}

/// `values` are oldest first, and higher is better. `resolution` is about what one row can change, and `noise` the
/// standard error of the last value: a decline that is still within it is not worth a warning.
pub(crate) fn decline(values: &[f64], resolution: f64, noise: f64) -> Option<Decline> {
    let mut places = fresh_values(values);
    places.drain(..places.len().saturating_sub(LIMITS[1].0));
    let fresh: Vec<f64> = places.iter().map(|&place| values[place]).collect();
    let (_, limit) = LIMITS.into_iter().find(|(longest, _)| fresh.len() <= *longest)?;
    if cusum(&fresh, resolution) <= limit {
        return None;
    }
    let start = onset(&fresh)?;
    let before = mean(&fresh[..start]);
    (before - fresh.last()? > noise).then_some(Decline { start: places[start], before })
}

/// The test assumes that builds are independent, and a model that was not trained again only repeats its value. Repeats
/// count only at the start, where they show that the model has no noise of its own.
fn fresh_values(values: &[f64]) -> Vec<usize> {
    let steady = values.iter().take_while(|value| (*value - values[0]).abs() < SAME).count();
    (0..values.len()).filter(|&at| at < steady || (values[at] - values[at - 1]).abs() >= SAME).collect()
}

/// Each value's t against all before it becomes a normal score by Wallace's (1959) approximation.
fn cusum(values: &[f64], least_sd: f64) -> f64 {
    let (mut sum, mut mean, mut squares) = (0.0f64, 0.0, 0.0f64);
    for (earlier, &value) in values.iter().enumerate() {
        let count = earlier as f64;
        if earlier >= FIRST_JUDGED {
            let freedom = count - 1.0;
            let sd = (squares / freedom).sqrt().max(least_sd).max(SAME);
            let t = (mean - value) / (sd * (1.0 + 1.0 / count).sqrt());
            let size = (8.0 * freedom + 1.0) / (8.0 * freedom + 3.0) * (freedom * (t * t / freedom).ln_1p()).sqrt();
            sum = (sum + size.copysign(t) - ALLOWANCE).max(0.0);
        }
        // Welford's (1962) update.
        let step = value - mean;
        mean += step / (count + 1.0);
        squares += step * (value - mean);
    }
    sum
}

/// The start of the slope that fits best by least squares. The slope may end, after which the values stay level, and a
/// single step is a slope of one build. The build on which the sum last left zero would often be a week early or late,
/// and users rely on the date to find the commit.
fn onset(values: &[f64]) -> Option<usize> {
    let (centre, count) = (mean(values), values.len() as f64);
    let mut best: Option<(f64, usize)> = None;
    for start in 1..values.len() {
        // Each further build of the slope lowers that build's value and all later ones by one more step.
        let mut later: f64 = values[start..].iter().map(|value| centre - value).sum();
        let (mut products, mut steps, mut squares) = (0.0, 0.0, 0.0);
        for (end, value) in values.iter().enumerate().skip(start) {
            let in_builds = (values.len() - end) as f64;
            products += later;
            steps += in_builds;
            squares += in_builds * (2 * (end - start) + 1) as f64;
            later -= centre - value;
            let explained = products / (squares - steps * steps / count).sqrt();
            if best.is_none_or(|(most, _)| explained > most) {
                best = Some((explained, start));
            }
        }
    }
    best.map(|(_, start)| start)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand_distr::{Distribution, Normal};

    use super::*;

    /// 90 nights at 0.85 with a retraining sd of 0.003, which lose `slope` a night from the place 30.
    fn quarter(seed: u64, slope: f64) -> Vec<f64> {
        let noise = Normal::new(0.0, 0.003).unwrap().sample_iter(Xoshiro256PlusPlus::seed_from_u64(seed));
        (0..90)
            .zip(noise)
            .map(|(in_build, noise): (i32, f64)| 0.85 + noise - slope * f64::from((in_build - 29).max(0)))
            .collect()
    }

    fn first_alarm(values: &[f64]) -> Option<usize> {
        (1..=values.len()).find(|&in_builds| decline(&values[..in_builds], 1e-4, 0.0).is_some())
    }

    #[test]
    fn the_sum_follows_its_formula() {
        // t = 3 / √(4/3) on 2 degrees of freedom; u = 17/19 · √(2 ln 4.375).
        assert!((cusum(&[1.0, 2.0, 3.0, -1.0], 0.0) - (1.537_23 - 0.25)).abs() < 1e-5);
        assert_eq!(cusum(&[1.0, 2.0, 3.0, 5.0], 0.0), 0.0);
    }

    #[test]
    fn about_one_steady_quarter_in_twenty_raises_an_alarm() {
        let alarms = (0..400).filter(|&seed| first_alarm(&quarter(seed, 0.0)).is_some()).count();
        assert!((8..=32).contains(&alarms), "{alarms} of 400");
    }

    #[test]
    fn a_slide_is_caught_within_two_weeks_and_dated() {
        let quarters: Vec<_> = (0..50).map(|seed| quarter(seed, 0.001)).collect();
        let slides = quarters.iter().filter_map(|values| decline(&values[..44], 1e-4, 0.0));
        let starts: Vec<usize> = slides.map(|decline| decline.start).collect();
        assert!(starts.len() >= 48, "{starts:?}");
        assert!(starts.iter().filter(|start| start.abs_diff(30) <= 5).count() >= 42, "{starts:?}");
    }

    #[test]
    fn a_model_without_noise_is_dated_to_the_night() {
        let sliding: Vec<f64> = (0..25).map(|in_build| 0.9 - 0.002 * f64::from((in_build - 9).max(0))).collect();
        assert_eq!(decline(&sliding, 1e-3, 0.005).map(|decline| decline.start), Some(10));
        assert_eq!(decline(&sliding, 1e-3, 0.05), None, "it is within the test set's own noise");
        assert_eq!(decline(&[0.9; 50], 1e-3, 0.0), None);
        assert_eq!(decline(&[], 1e-3, 0.0), None);
    }

    #[test]
    fn a_slide_keeps_its_date_long_after_it_has_ended() {
        let mut values = quarter(7, 0.0);
        values
            .iter_mut()
            .zip(0..)
            .for_each(|(value, in_build): (_, i32)| *value -= 0.002 * f64::from((in_build - 29).clamp(0, 20)));
        let starts: Vec<usize> =
            (50..=90).map(|in_builds| decline(&values[..in_builds], 1e-4, 0.0).unwrap().start).collect();
        assert!(starts.iter().all(|start| start.abs_diff(30) <= 2), "{starts:?}");
    }

    #[test]
    fn repeats_of_one_training_are_no_evidence() {
        let weekly = [0.85, 0.853, 0.848, 0.851, 0.847].into_iter().enumerate();
        let in_builds: Vec<f64> =
            weekly.flat_map(|(week, value)| vec![value; if week == 4 { 40 } else { 1 }]).collect();
        assert_eq!(first_alarm(&in_builds), None);
    }
}
