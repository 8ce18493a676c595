import type { CloudContext } from '../context';
import type { Execution } from '../event-log';
import { CALL_SECONDS, type Gateway } from '../gateway/gateway';
import { isAllowed, type PolicyDocument } from '../iam/policy';
import type { Roles } from '../iam/roles';
import type { Functions } from '../lambda/functions';
import { NamedError } from '../lambda/named-error';
import type { Propagation } from '../propagation';
import { type Service, ServiceError } from '../service';
import { createUnsupportedError } from './data';
import { Interpreter, MAX_PAYLOAD_BYTES, type StateMachineDefinition } from './interpreter';

/** The service and the operation of each modelled service integration. */
const INTEGRATIONS: Record<string, [string, string]> = { 'events:putEvents': ['events', 'PutEvents'], 'sns:publish': ['sns', 'Publish'] };

interface StateMachine {
  readonly definition: StateMachineDefinition;
  readonly roleArn: string;
  readonly executions: Map<string, { execution: Execution; interpreter: Interpreter }>;
}

export class StateMachines {
  private readonly machines = new Map<string, StateMachine>();

  public readonly service: Service = {
    StartExecution: (input) => this.startExecution(input.stateMachineArn, input.name ?? this.context.random.nextUuid(), input.input ?? '{}'),
  };

  constructor(
    private readonly context: CloudContext,
    private readonly functions: Functions,
    private readonly roles: Roles,
    private readonly propagation: Propagation,
    private readonly gateway: Gateway,
  ) {}

  /** Creates or updates a state machine. Running executions keep the previous definition. */
  public put(arn: string, definition: StateMachineDefinition, roleArn: string): void {
    this.propagation.scheduleChange(arn, () => {
      this.machines.set(arn, { definition, roleArn, executions: this.machines.get(arn)?.executions ?? new Map() });
    });
  }

  public remove(arn: string): void {
    this.machines.get(arn)?.executions.forEach(({ interpreter }) => interpreter.endExecution('ABORTED'));
    this.machines.delete(arn);
    this.propagation.cancelChanges(arn);
  }

  private startExecution(stateMachineArn: string, name: string, input: string): object {
    const { clock, eventLog } = this.context;
    const machine = this.machines.get(stateMachineArn);
    if (!machine) throw new ServiceError('StateMachineDoesNotExist', `State Machine Does Not Exist: '${stateMachineArn}'`);
    if (!/^[^\s<>{}[\]?*"#%\\^|~`$&,;:/]{1,80}$/.test(name)) throw new ServiceError('InvalidName', `Invalid Name: '${name}'`);
    if (Buffer.byteLength(input) > MAX_PAYLOAD_BYTES) {
      throw new ServiceError(
        'ValidationException', `Value at 'input' failed to satisfy constraint: Member must have length less than or equal to ${MAX_PAYLOAD_BYTES}`,
      );
    }
    const executionArn = `${stateMachineArn.replace(':stateMachine:', ':execution:')}:${name}`;
    const execution: Execution = {
      name,
      stateMachineArn,
      input: JSON.parse(input),
      start: clock.now,
      status: 'RUNNING',
      historyEvents: 0,
      payloads: [],
    };
    const previous = machine.executions.get(name)?.execution;
    if (!previous) {
      const interpreter = new Interpreter(this.context, execution, (arn, payload) => (
        arn.includes(':function:') ? this.invokeFunction(machine.roleArn, arn, payload) : this.callService(stateMachineArn, arn, payload)
      ));
      machine.executions.set(name, { execution, interpreter });
      eventLog.executions.push(execution);
      void interpreter.run(machine.definition);
    } else if (previous.status !== 'RUNNING' || JSON.stringify(previous.input) !== JSON.stringify(execution.input)) {
      throw new ServiceError('ExecutionAlreadyExists', `Execution Already Exists: '${executionArn}'`);
    }
    return { executionArn, startDate: clock.date };
  }

  private async callService(stateMachineArn: string, resource: string, input: unknown): Promise<unknown> {
    const integration = INTEGRATIONS[resource.split(':states:::')[1]];
    if (!integration) throw createUnsupportedError(`the task ${resource}`);
    const { roleArn } = this.machines.get(stateMachineArn)!;
    const [region, account] = stateMachineArn.split(':').slice(3);
    const getPolicySets = (): PolicyDocument[][] => [this.roles.getPolicies(roleArn)];
    return this.gateway.call(...integration, input, { source: 'native', account, region, roleArn, getPolicySets });
  }

  private async invokeFunction(roleArn: string, functionArn: string, payload: unknown): Promise<unknown> {
    await this.context.clock.sleep(CALL_SECONDS);
    if (!isAllowed(this.roles.getPolicies(roleArn), { action: 'lambda:InvokeFunction', resource: functionArn })) {
      throw new NamedError(
        'Lambda.AccessDeniedException', `User: ${roleArn} is not authorized to perform: lambda:InvokeFunction on resource: ${functionArn}`,
      );
    }
    return this.functions.invoke(functionArn, payload);
  }
}
