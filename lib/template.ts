import { aws_s3 as s3, Stack, Token } from 'aws-cdk-lib';
import { readTextFile } from './config/yaml/text-file';
import { SynthError } from './contract/synth-error-codes';
import { getFileAssets, MAX_TEMPLATE_BYTES, publishTemplate, publishTemplateStack } from './private/resources/template-assets';
import { BoundTemplate } from './private/template/bound-template';
import { StackSetStack } from './stack-set-stack';

/** A CloudFormation template in JSON or YAML, of up to 1 MB. */
export class StackSetTemplate {
  /** Reads the template from the UTF-8 file at `path`. It is validated at synth and published as an asset. */
  public static fromFile(path: string): StackSetTemplate {
    return new StackSetTemplate(`Template ${path}`, (stack) => publishTemplate(stack, readTextFile(path, MAX_TEMPLATE_BYTES)));
  }

  /** Uses `body` as the template. It is validated at synth and published as an asset. */
  public static fromString(body: string): StackSetTemplate {
    return new StackSetTemplate('Inline template', (stack) => {
      if (Token.isUnresolved(body)) {
        throw new SynthError('InvalidTemplate', 'The template contains a deploy-time value. Pass that value in parameters instead.');
      }
      return publishTemplate(stack, body.replace(/^\uFEFF/, ''));
    });
  }

  /**
   * Uses the object `key` in `bucket` as the template. It is not read at synth, and its parameters are checked at deploy time.
   *
   * Specify `version`, or use a new `key` for each change. Otherwise CloudFormation detects no change,
   * and a rollback cannot restore the previous template.
   */
  public static fromBucket(bucket: s3.IBucket, key: string, version?: string): StackSetTemplate {
    return new StackSetTemplate(`Template ${key}`, () => {
      const url = bucket.urlForObject(Token.isUnresolved(key) ? key : key.split('/').map(encodeURIComponent).join('/'));
      const versionId = version && (Token.isUnresolved(version) ? version : encodeURIComponent(version));
      return {
        source: version ? { url: `${url}?versionId=${versionId}`, version } : { url, object: { bucket: bucket.bucketName, key } },
        objectArn: bucket.arnForObjects(key),
        bucketObjectsArn: bucket.arnForObjects('*'),
      };
    });
  }

  /** Uses the template that `stack` synthesizes. Its file assets are copied to every region of the stack set. */
  public static fromStack(stack: StackSetStack): StackSetTemplate {
    return new StackSetTemplate(`Template ${stack.node.path}`, (parent) => publishTemplateStack(parent, stack), getFileAssets(stack));
  }

  private constructor(
    private readonly label: string,
    private readonly bindToStack: (stack: Stack) => BoundTemplate,
    private readonly fileAssets: ReadonlyMap<string, unknown> = new Map(),
  ) {}

  /** @internal */
  public get _hasAssets(): boolean {
    return this.fileAssets.size > 0;
  }

  /**
   * Reads and publishes the template for `stack`. Throws only `SynthError`.
   *
   * @internal
   */
  public _bind(stack: Stack): BoundTemplate {
    try {
      return this.bindToStack(stack);
    } catch (error) {
      const synthError = error instanceof SynthError ? error : new SynthError('InvalidTemplate', (error as Error).message, { cause: error });
      throw synthError.withSubject(this.label);
    }
  }
}
