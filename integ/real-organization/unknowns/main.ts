// Prints AWS's answer to each unknown that can be tested through the StackSets API. See docs/real-organization.md.
import { Command } from 'commander';
import { createEnvironment } from './environment';
import { runProbes } from './run-probes';

new Command('unknowns')
  .description('Create and delete stack sets in a test organization, and print how AWS behaves where it is not documented.')
  .requiredOption('--accounts <ids...>', 'two member accounts')
  .option('--member-role <name>', 'a role in the first account that can delete stacks', 'OrganizationAccountAccessRole')
  .option('--region <region>', 'the region of the stack sets and their instances')
  .action(async ({ accounts, memberRole, region }) => {
    const environment = await createEnvironment({ accountIds: accounts, memberRoleName: memberRole, clientConfig: { region } });
    process.exitCode = await runProbes(environment, console.log) ? 0 : 1;
  })
  .parseAsync()
  .catch((error) => {
    console.error(error.message);
    process.exitCode = 2;
  });
