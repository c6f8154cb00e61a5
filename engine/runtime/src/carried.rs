//! What becomes of a transaction's files once rules have seen them: how far they are followed, whether they are
//! stored, and their records.

use crate::Engine;
use linsang_app::file::State;
use linsang_app::{AnyTransaction, Info};
use linsang_base::counters::Counters;
use linsang_base::{Direction, PerDirection};
use linsang_eve::{Occasion, Writer};

/// `in_flow` says in which directions a rule has asked for all of the flow's files, and `last` that no more of the
/// transaction will come. Returns how deep the flow's streams must be followed for its files.
pub fn tend<'a>(
    (info, transaction): (&Info, &mut dyn AnyTransaction),
    (in_flow, last): (PerDirection<bool>, bool),
    (writer, occasion): (&mut Writer<'_>, &dyn Fn() -> Occasion<'a>),
    (engine, undecided, counters): (&Engine, bool, &mut Counters),
) -> u64 {
    let mut deepest = 0;
    for direction in Direction::BOTH {
        let forced = engine.files.as_ref().is_some_and(|store| store.forced);
        let all = forced || in_flow[direction] || transaction.slot().stores.get()[direction];
        for at in 0..transaction.files(direction).len() {
            let file = &mut transaction.files_mut(direction)[at];
            let Some(notes) = file.notes().filter(|notes| !notes.logged) else { continue };
            notes.wanted.set(engine.files.is_some() && (all || notes.wanted.get()));
            let stored = engine.files.as_ref().filter(|_| notes.wanted.get()).and_then(|store| store.depth);
            let depth = stored.unwrap_or(0).max(engine.settings.file_depth);
            file.follow_to(depth);
            deepest = deepest.max(depth);
            if last {
                file.end(State::Truncated);
            }
            // One that has ended waits for the rules of its direction, which may yet ask for it.
            let over = last || file.is_settled();
            if let Some(store) =
                engine.files.as_ref().filter(|_| (over || file.state() == State::Open) && !file.is_empty())
            {
                store.tend(file, undecided, counters);
            }
            if over {
                file.notes_mut().into_iter().for_each(|notes| notes.logged = true);
                if !file.is_empty() {
                    writer.file(
                        &occasion(),
                        (info, transaction),
                        direction,
                        &transaction.files(direction)[at],
                    );
                }
            }
        }
    }
    deepest
}
