// The draft: five saves in a burst, unless the browser holds some of them back.
import { pause } from '../habits.js';

const SAVES = [1, 2, 3, 4, 5];

/** Writes of two bursts are a whole window apart. Half of it allows for answers that come late. */
const HALF_WINDOW = 500;

export async function typeDraft(run) {
  const characters = [...run.input('text')];
  const writtenAt = [];
  await Promise.all(SAVES.map(async (n) => {
    await pause((n - 1) * 120);
    const text = characters.slice(0, Math.ceil((characters.length * n) / SAVES.length)).join('');
    const { status } = await run.send(['draft.save', n], 'POST', run.route('/api/drafts'), { userId: run.ids.userId, text });
    if (status === 200) writtenAt.push(performance.now());
  }));
  if (run.mode === 'unguarded') return { revisions: 1 };

  const pauses = writtenAt.slice(1).filter((time, i) => time - writtenAt[i] > HALF_WINDOW).length;
  if (pauses > 0) run.timeline.explain(words['draft.paused']);
  return { revisions: 1 + pauses };
}
