import { ServiceError } from '../../service';
import type { S3 } from '../../services/s3';
import { ASSUMED_VALUE, StackFailure } from '../../template';
import type { ParentStack } from '../parent-stack';
import type { ParentStacks } from '../parent-stacks';
import type { ResourceType } from '../resource-type';

/** `AWS::CloudFormation::Stack`. A nested stack whose template is not in a simulated bucket is assumed to succeed. */
export function createNestedStackType(getStacks: () => ParentStacks, s3: S3): ResourceType {
  function findTemplate(url: string, parent: ParentStack): string | undefined {
    try {
      return s3.readTemplate(url, parent);
    } catch (error) {
      if (error instanceof ServiceError) return undefined;
      throw error;
    }
  }
  return {
    async put({ stack: parent, logicalId, properties, previous, cancelled, setPhysicalId }) {
      const stacks = getStacks();
      const existing = previous?.physicalId ? stacks.find(previous.physicalId, parent) : undefined;
      const templateText = findTemplate(properties.TemplateURL, parent);
      if (templateText === undefined) return { physicalId: previous?.physicalId ?? `${parent.generatePhysicalName(logicalId)}-${ASSUMED_VALUE}` };

      const stack = existing ?? stacks.createNested(parent, logicalId);
      if (parent.status === 'UPDATE_ROLLBACK_IN_PROGRESS') {
        await stacks.rollBackNested(stack);
      } else {
        const parameters = Object.fromEntries(Object.entries(properties.Parameters ?? {}).map(([name, value]) => [name, String(value)]));
        const definition = stacks.createDefinition(stack, templateText, parameters);
        setPhysicalId(stack.id);
        await stacks.deployNested(stack, definition, cancelled);
      }
      if (stack.status.endsWith('_FAILED')) {
        throw new StackFailure(`Embedded stack ${stack.id} was not successfully ${existing ? 'updated' : 'created'}: ${stack.statusReason}`);
      }
      const attributes = Object.fromEntries(stack.outputs.map(({ OutputKey, OutputValue }) => [`Outputs.${OutputKey}`, OutputValue]));
      return { physicalId: stack.id, attributes };
    },
    async delete({ physicalId }, parent) {
      const stack = getStacks().find(physicalId, parent);
      if (!stack) return;
      await getStacks().delete(stack);
      if (stack.status !== 'DELETE_COMPLETE') throw new StackFailure(`Embedded stack ${stack.id} was not successfully deleted.`);
    },
  };
}
