import { TemplateSummary } from '../../config/yaml/template-summary';
import { AssetFile, TemplateSource } from '../../contract/resource-properties';

/** A `StackSetTemplate` after it has been read and published for one parent stack. */
export interface BoundTemplate {
  readonly source: TemplateSource;
  /** The S3 ARN on which the provider needs read access. */
  readonly objectArn: string;
  /** The ARN of all objects in the bucket. Replaces `objectArn` if a policy would list too many objects. */
  readonly bucketObjectsArn?: string;
  /** Absent if the template cannot be read at synth. */
  readonly summary?: TemplateSummary;
  /** The file assets that the provider copies to each target region. */
  readonly files?: AssetFile[];
  /** The parameter values through which the template locates `files`. */
  readonly parameters?: Record<string, string>;
}
