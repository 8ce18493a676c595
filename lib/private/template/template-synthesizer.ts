import { extname } from 'node:path';
import {
  CfnParameter, DockerImageAssetLocation, FileAssetLocation, FileAssetPackaging, FileAssetSource, ISynthesisSession, StackSynthesizer,
} from 'aws-cdk-lib';
import { ASSET_PARAMETER } from '../../contract/resource-properties';
import { SynthError } from '../../contract/synth-error-codes';

/** Collects the file assets of a `StackSetStack`, and omits the stack from the cloud assembly. */
export class TemplateSynthesizer extends StackSynthesizer {
  /** The file assets by their object key in the regional asset buckets. */
  public readonly fileAssets = new Map<string, FileAssetSource>();

  public addFileAsset(asset: FileAssetSource): FileAssetLocation {
    if (this.fileAssets.size === 0) {
      new CfnParameter(this.boundStack, ASSET_PARAMETER, { description: 'With the region, the name of the bucket that holds the assets' })
        .overrideLogicalId(ASSET_PARAMETER);
    }
    const objectKey = asset.sourceHash + (asset.packaging === FileAssetPackaging.ZIP_DIRECTORY ? '.zip' : extname(asset.fileName ?? ''));
    this.fileAssets.set(objectKey, asset);
    return this.cloudFormationLocationFromFileAsset({ bucketName: `\${${ASSET_PARAMETER}}-\${AWS::Region}`, objectKey });
  }

  public addDockerImageAsset(): DockerImageAssetLocation {
    throw new SynthError('UnsupportedTemplateStack', `${this.boundStack.node.path} has a Docker image asset, which a StackSetStack cannot publish. `
      + 'Push the image to an ECR repository that the target accounts can read, and reference that repository.');
  }

  public synthesize(session: ISynthesisSession): void {
    this.synthesizeTemplate(session);
  }
}
