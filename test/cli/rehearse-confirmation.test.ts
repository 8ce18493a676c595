import { createStack } from '../support/fixtures';
import { runRehearsal } from './rehearsal';

const rehearseDeletion = (confirmationToken?: string) => runRehearsal([createStack([{ name: 'a' }]), createStack([], { maxDeletedStacks: 0, confirmationToken })]);

test('a rehearsed deletion without a token is rejected', async () => {
  expect((await rehearseDeletion()).runs[1]).toMatchObject({ succeeded: false, reason: expect.stringContaining('[ConfirmationRequired]'), instances: 3 });
});

test('the token of the real stack is assumed to be right', async () => {
  const { runs, assumptions } = await rehearseDeletion('7d41c09be2');
  expect(runs.map(({ succeeded, instances }) => [succeeded, instances])).toEqual([[true, 3], [true, 0]]);
  expect(assumptions).toContainEqual(expect.stringContaining('confirmationToken'));
});
