import { extname } from 'node:path';
import { Fn, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { AssetsProperties, RESOURCE_TYPES } from '../../contract/resource-properties';
import { BoundStackSet } from '../model/bound-stack-set';
import { StackSetDeclaration } from '../model/declarations';
import { ResolvedConfiguration } from '../model/resolved-configuration';
import { formatS3Arn } from './arns';
import { appendHashToLogicalId, LazyCustomResource } from './lazy-resources';

/**
 * Copies file assets to a bucket in each target region. It is in the template only if one of `stackSets` has file assets.
 *
 * Every configuration change replaces it. The cleanup resource depends on it, so its Delete request follows all stack removals.
 */
export class AssetsResource extends LazyCustomResource {
  constructor(
    scope: Construct, id: string, serviceToken: string,
    private readonly stackSets: StackSetDeclaration[], getConfiguration: () => ResolvedConfiguration,
  ) {
    super(scope, id, RESOURCE_TYPES.assets, () => {
      const configuration = getConfiguration();
      const properties: AssetsProperties = {
        ...configuration.commonProperties,
        bucketPrefix: getAssetBucketPrefix(Stack.of(scope)),
        stackSets: listStackSetAssets(configuration.stackSets),
      };
      return { ServiceToken: serviceToken, ...properties };
    });
    appendHashToLogicalId(this, () => getConfiguration().hash);
  }

  protected shouldSynthesize(): boolean {
    return this.stackSets.some((stackSet) => stackSet.template?._hasAssets);
  }
}

/** A bucket is named `<prefix>-<region>`, at most 63 characters. The prefix contains the UUID of `stack`, so the name cannot be predicted. */
export function getAssetBucketPrefix(stack: Stack): string {
  return `stacksets-${Fn.select(2, Fn.split('/', stack.stackId))}`;
}

/** Returns one source ARN per file extension, because an ARN per file would exceed the size limit of the role's policies. */
export function getAssetArns(stack: Stack, stackSets: BoundStackSet[]): { assetSourceArns: string[]; assetBucketArns: string[] } {
  const files = listStackSetAssets(stackSets).flatMap((stackSet) => stackSet.files);
  const sourceArnsByExtension = new Map(files.map(({ key, source }) => [extname(key), formatS3Arn(stack, source.bucket, `*${extname(key)}`)]));
  return {
    assetSourceArns: [...sourceArnsByExtension.values()],
    assetBucketArns: files.length > 0 ? [formatS3Arn(stack, `${getAssetBucketPrefix(stack)}-*`)] : [],
  };
}

function listStackSetAssets(stackSets: BoundStackSet[]): AssetsProperties['stackSets'] {
  return stackSets.flatMap(({ name, regions, boundTemplate }) => (
    boundTemplate?.files?.length ? [{ name, regions, files: boundTemplate.files }] : []
  ));
}
