import { join } from 'node:path';
import { PROJECT_ROOT, runProgram } from './support/programs';

test('actionlint accepts the example workflow', async () => {
  const actionlintPath = join(PROJECT_ROOT, '.cache', 'actionlint', 'bin', 'actionlint');
  expect((await runProgram([actionlintPath, join('examples', 'ci', 'github-workflow.yml')], PROJECT_ROOT)).stdout).toBe('');
});
