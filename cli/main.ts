#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, CommanderError, Option } from 'commander';
import { formatErrorMessage } from '../lib/contract/errors';
import type * as commands from './commands';
import type { CommandErrorCode } from './error-codes';
import { ExitCode } from './exit-code';
import { collectAssignments, collectValues, parsePositiveInteger, parseRegionName, parseRoleArn } from './option-parsers';
import { printError, printLines } from './output/terminal';

const USAGE_ERROR_CODE: CommandErrorCode = 'InvalidArgument';

const program = new Command('ordered-stacksets')
  .description('Preview, follow and rehearse ordered stack set rollouts.')
  .option('--version', 'print the version')
  .on('option:version', printVersion)
  .addHelpText('after', '\nExit codes: 0 success; 1 a rollout failed or would be rejected; 2 invalid input or no access;\n'
    + '3 plan found a change that --fail-on-delete, --fail-on-resource-delete or --expect-no-changes forbids.')
  .configureOutput({ outputError: (text) => printError(formatErrorMessage(USAGE_ERROR_CODE, text.replace(/^error: /, '').trimEnd())) })
  .exitOverride();

/** Unlike `Command.version`, this reads package.json only if the option is given. */
function printVersion(): never {
  const { version } = JSON.parse(readFileSync(join(__dirname, '..', 'package.json'), 'utf8'));
  printLines([version]);
  throw new CommanderError(ExitCode.OK, 'commander.version', version);
}

function addCommand(usage: string, description: string, handlerName: keyof typeof commands): Command {
  return program.command(usage).description(description).option('--json', 'print JSON').action(async (...args) => {
    const runCommand: (...handlerArgs: any[]) => Promise<number> = (await import('./commands/index.js'))[handlerName];
    // commander passes the arguments, the options, and last the Command.
    process.exitCode = await runCommand(...args.slice(0, -1));
  });
}

function addAwsCommand(...definition: Parameters<typeof addCommand>): Command {
  return addCommand(...definition)
    .option('--profile <name>', 'the AWS profile')
    .option('--role-arn <arn>', 'assume this role', parseRoleArn)
    .option('--region <region>', 'the region of the CloudFormation stack', parseRegionName)
    .option('--endpoint-url <url>', 'the endpoint of every AWS service');
}

const stackOption = new Option('--stack <name>', 'only this stack of an assembly; for a config directory, the name of its stack');
const customizationsFileOption = new Option('--customizations-file <name>', 'for a config directory: the file that lists the stack sets');
const adoptOption = new Option('--adopt', 'for a config directory: as with adopt: true');
const parameterOption = new Option('--parameter <name=value>', 'a value for a parameter of the CDK stack (repeatable)').argParser(collectAssignments);

addAwsCommand('plan <directory>', 'List what deploying a cdk.out or an LZA config directory would change. This command changes nothing.', 'runPlan')
  .addOption(stackOption)
  .addOption(parameterOption)
  .addOption(customizationsFileOption)
  .option('--construct-id <id>', 'for a config directory: the id of its LzaStackSets (default: Customizations)')
  .addOption(adoptOption)
  .addOption(new Option('--format <format>', 'markdown is a pull request comment').choices(['text', 'markdown', 'json']).conflicts('json'))
  .option('--no-lookup-role', 'use your own credentials, instead of the lookup role that the assembly names')
  .option('--all', 'list every account, instead of summarizing long lists by OU')
  .option('--fail-on-delete', 'exit with 3 if a stack or stack set would or might be deleted')
  .option('--fail-on-resource-delete', 'as --fail-on-delete, and also if a resource would or might be deleted or replaced')
  .option('--expect-no-changes', 'exit with 3 if anything but the owner tag would or might change');

addAwsCommand('status <stack>', 'Show the progress and the failures of a stack\'s rollout.', 'runStatus')
  .option('--watch', 'refresh the status until the rollout ends');

addCommand('rehearse <step...>', 'Deploy to a simulated organization, offline. A step is a cdk.out, an LZA config directory or "destroy".', 'runRehearse')
  .addOption(stackOption)
  .addOption(parameterOption)
  .addOption(customizationsFileOption)
  .addOption(adoptOption)
  .option('--organization <file>', 'the accounts and OUs (default: those of the config directory, or generated from the targets)')
  .addOption(new Option('--accounts <count>', 'the number of accounts in the OUs of a generated organization')
    .argParser(parsePositiveInteger).conflicts('organization'))
  .option('--region <region>', 'the region of a stack without env (default: LZA\'s home region, or us-east-1)', parseRegionName)
  .option('--ssm <name=value>', 'the value of an existing SSM parameter (repeatable)', collectAssignments)
  .option('--fail <account>', 'fail the stacks of this account, by id or name (repeatable)', collectValues)
  .option('--fail-in <stack set>', 'apply --fail to this stack set only')
  .option('--fire-alarm <stage>', 'fire the first alarm of this stage, halfway through its bake time')
  .option('--fail-at <step>', 'the step for --fail and --fire-alarm, counted from 1 (default: the last that deploys)', parsePositiveInteger)
  .option('--seed <number>', 'the random seed for the durations of the instances', parsePositiveInteger)
  .option('--html <file>', 'write a timeline to this HTML file');

addAwsCommand('export-organization', 'Print your accounts and OUs, as a file for rehearse --organization.', 'runExportOrganization')
  .option('--output <file>', 'write this UTF-8 file instead of printing');

addAwsCommand('import [name...]', 'Write the templates of existing stack sets, and a construct that adopts them. This command only reads AWS.', 'runImport')
  .option('--all', 'import every stack set that has no other owner')
  .requiredOption('--output-directory <directory>', 'the directory for the new files');

addAwsCommand('reconcile <stack>', 'Apply the last successful configuration now: new accounts, held-back accounts and drift.', 'runReconcile');

addAwsCommand('drift <stack>', 'Find changes made outside a deployment, and exit with 1 if there are any. This changes no stack.', 'runDrift');

addAwsCommand('approve <stack>', 'Approve a stage of the running deployment, or the pending deletions that status lists.', 'runApprove')
  .addOption(new Option('--stage <name>', 'let the running deployment start this stage').conflicts('deletions'))
  .option('--deletions', 'delete the stacks of the accounts that have left the targets, and wait until they are deleted');

addAwsCommand('unprotect <stack> <stack-set...>', 'Override termination protection, so that a rejected destroy can be retried.', 'runUnprotect');

addAwsCommand('destroy <stack>', 'Finish a failed destroy whose provider CloudFormation has deleted. Without --yes, only list what remains.', 'runDestroy')
  .option('--yes', 'delete the listed stack sets with their stacks, and then the stack')
  .option('--retain <stack set>', 'keep this stack set and its stacks (repeatable)', collectValues)
  .option('--unprotect <stack set>', 'override the termination protection of this stack set (repeatable)', collectValues);

// EPIPE means that the reader of a pipe, such as `head`, has exited. That is not an error of this command.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

program.parseAsync().catch((error: Error) => {
  const isAlreadyPrinted = error instanceof CommanderError;
  if (!isAlreadyPrinted) printError(error.message);
  process.exitCode = isAlreadyPrinted && error.exitCode === 0 ? ExitCode.OK : ExitCode.ERROR;
});
