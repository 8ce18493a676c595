import { ArnFormat, Stack, Token } from 'aws-cdk-lib';
import { SecretSource } from './contract/resource-properties';
import { assertOptionKeys } from './private/model/validation/option-keys';

/** Options of `SecretReference.fromSecretsManager`. */
export interface SecretsManagerReferenceOptions {
  /**
   * The key to read from the secret's JSON object.
   *
   * @default - the whole secret
   */
  readonly jsonField?: string;

  /**
   * The staging label of the version to read.
   *
   * @default 'AWSCURRENT'
   */
  readonly versionStage?: string;

  /**
   * The id of the version to read.
   *
   * @default - the version with `versionStage`
   */
  readonly versionId?: string;
}

/** A secret that the provider reads each time the wave runs. Its value appears in no template, custom resource request or log. */
export class SecretReference {
  /** References a Secrets Manager secret. `secretId` is a name or a complete ARN, and must be an ARN if it is a deploy-time value. */
  public static fromSecretsManager(secretId: string, options: SecretsManagerReferenceOptions = {}): SecretReference {
    assertOptionKeys('SecretReference.fromSecretsManager', options, { jsonField: true, versionStage: true, versionId: true });
    return new SecretReference({ service: 'secretsmanager', id: secretId, ...options });
  }

  /** References the `SecureString` parameter `parameterName` in the stack's account and region. */
  public static fromSecureString(parameterName: string, version?: number): SecretReference {
    return new SecretReference({ service: 'ssm', id: parameterName, versionId: version?.toString() });
  }

  /** @internal */
  public readonly _source: SecretSource;

  private constructor(source: SecretSource) {
    this._source = source;
  }

  /** @internal */
  public _formatArn(stack: Stack): string {
    const { service, id } = this._source;
    if (id.startsWith('arn:')) return id;
    if (service === 'ssm') return stack.formatArn({ service, resource: 'parameter', resourceName: id.replace(/^\//, '') });
    if (Token.isUnresolved(id)) return id;
    // Secrets Manager appends six random characters to the name in an ARN.
    return stack.formatArn({ service, resource: 'secret', resourceName: `${id}-??????`, arnFormat: ArnFormat.COLON_RESOURCE_NAME });
  }
}
