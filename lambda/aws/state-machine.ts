import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { ignoreErrors } from '../model/errors';

/** Starts the execution `name`, unless it exists. `input` stays in its history, so it must contain no secret. */
export async function startExecution(client: SFNClient, stateMachineArn: string, name: string, input: object): Promise<void> {
  const command = new StartExecutionCommand({ stateMachineArn, name, input: JSON.stringify(input) });
  await ignoreErrors(['ExecutionAlreadyExists'], client.send(command));
}
