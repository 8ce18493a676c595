import type { CloudContext } from '../../context';
import type { Gateway } from '../../gateway/gateway';
import { createAdministratorSession } from '../../iam/sessions';
import type { InstanceLocation } from '../../instance-location';
import { ServiceError } from '../../service';
import type { NativeStackSet } from '../../stacksets/native-resource';
import type { ResourceType } from '../resource-type';

/** `AWS::CloudFormation::StackSet`. It retries throttled calls indefinitely, and cancelling the stack operation does not interrupt it. */
export function createStackSetType({ clock, random }: CloudContext, gateway: Gateway, handlers: NativeStackSet): ResourceType {
  function createCaller({ account, region }: InstanceLocation): (operation: string, input: unknown) => Promise<any> {
    return async (operation, input) => {
      for (;;) {
        try {
          return await gateway.call('cloudformation', operation, input, { ...createAdministratorSession('native', account), region });
        } catch (error) {
          if (!(error instanceof ServiceError && error.code === 'Throttling')) throw error;
          await clock.sleep(0.5 + random.nextNumber());
        }
      }
    };
  }
  return {
    async put({ stack, properties, previous, setPhysicalId }) {
      const call = createCaller(stack);
      const requiresReplacement = previous?.properties.StackSetName !== properties.StackSetName;
      const physicalId = requiresReplacement ? await handlers.create(call, properties, previous ? () => {} : setPhysicalId) : previous!.physicalId!;
      if (!requiresReplacement) await handlers.update(call, physicalId, properties, previous!.properties);
      return { physicalId, attributes: { StackSetId: physicalId } };
    },
    delete: ({ physicalId, properties }, stack) => handlers.delete(createCaller(stack), physicalId, properties),
  };
}
