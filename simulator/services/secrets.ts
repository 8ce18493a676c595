import type { InstanceLocation } from '../instance-location';
import { formatArn } from '../partitions';
import { type Service, ServiceError } from '../service';

/** Secrets Manager appends six random characters to each ARN. */
const ARN_SUFFIX = '-AbCdEf';

export class Secrets {
  private readonly values = new Map<string, string>();

  public readonly service: Service = {
    GetSecretValue: (input, caller) => {
      const ARN = this.resolveArn(input.SecretId, caller);
      const SecretString = this.values.get(ARN);
      if (SecretString === undefined) throw new ServiceError('ResourceNotFoundException', "Secrets Manager can't find the specified secret.");
      return { ARN, SecretString };
    },
  };

  /** Returns the complete ARN for `secretId`, which is a name, a partial ARN or a complete ARN. */
  public resolveArn(secretId: string, location: InstanceLocation): string {
    const provided = secretId.startsWith('arn:') ? secretId : formatArn('secretsmanager', location, `secret:${secretId}`);
    return provided.endsWith(ARN_SUFFIX) ? provided : provided + ARN_SUFFIX;
  }

  public put(secretId: string, value: string, location: InstanceLocation): string {
    const secretArn = this.resolveArn(secretId, location);
    this.values.set(secretArn, value);
    return secretArn;
  }

  public delete(secretArn: string): void {
    this.values.delete(secretArn);
  }
}
