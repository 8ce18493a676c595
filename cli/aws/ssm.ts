import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { Clients, ignoreErrors } from '../../lambda/api';

/** Returns undefined if the parameter `name` does not exist. */
export async function readSsmParameter({ options }: Clients, name: string): Promise<string | undefined> {
  return (await ignoreErrors(['ParameterNotFound'], new SSMClient(options).send(new GetParameterCommand({ Name: name }))))?.Parameter!.Value;
}
