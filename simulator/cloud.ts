import { Clock } from './clock';
import { ParentStacks } from './cloudformation/parent-stacks';
import { PresignedUrls } from './cloudformation/presigned-urls';
import { createStackReadApi } from './cloudformation/read-api';
import { getFailureReason } from './cloudformation/resource-type';
import { createAlarmTypes } from './cloudformation/resource-types/alarms';
import { CustomResource } from './cloudformation/resource-types/custom-resource';
import { createIamTypes } from './cloudformation/resource-types/iam';
import { createFunctionType } from './cloudformation/resource-types/lambda';
import { createNestedStackType } from './cloudformation/resource-types/nested-stack';
import { createStackSetType } from './cloudformation/resource-types/stack-set';
import { createStorageTypes } from './cloudformation/resource-types/storage';
import { createTriggerTypes } from './cloudformation/resource-types/triggers';
import { createWaitConditionTypes } from './cloudformation/resource-types/wait-conditions';
import { createStackWriteApi } from './cloudformation/write-api';
import type { CloudContext } from './context';
import { EventLog } from './event-log';
import { FaultInjector } from './faults';
import { Gateway } from './gateway/gateway';
import { RateLimits } from './gateway/rate-limits';
import { createAuthorizer } from './iam/authorizer';
import { Roles } from './iam/roles';
import { Sessions } from './iam/sessions';
import type { InstanceLocation } from './instance-location';
import { Functions } from './lambda/functions';
import type { SimulatedOrganizationOptions } from './options';
import { Propagation } from './propagation';
import { RandomSequence } from './random-sequence';
import type { Service } from './service';
import { ChangeCalendars } from './services/change-calendars';
import { createCloudWatchService } from './services/cloudwatch';
import { DynamoDb } from './services/dynamodb';
import { EventRules } from './services/event-rules';
import { createEventBusService, SNS_SERVICE } from './services/notifications';
import { S3 } from './services/s3';
import { Secrets } from './services/secrets';
import { createSsmService } from './services/ssm';
import { createStsService } from './services/sts';
import { SimulationState } from './simulation-state';
import { StateMachines } from './step-functions/state-machines';
import { type AssumptionListener, isAssumed } from './template';
import type { Unknowns } from './unknowns';
import { UsageError } from './usage-errors';
import { createAwsEndpoint } from './wire/aws-endpoint';
import type { Network } from './wire/http';

/** The composition root: connects the simulated services and advances their clock. */
export class Cloud implements CloudContext {
  public readonly clock = new Clock();
  public readonly eventLog = new EventLog();
  public readonly s3: S3 = new S3((account) => this.simulation.getOrganizationId(account));
  public readonly secrets = new Secrets();
  public readonly calendars = new ChangeCalendars(this.clock);
  public readonly simulation: SimulationState;
  public readonly unknowns: Unknowns;
  public readonly faults: FaultInjector;
  public readonly random: RandomSequence;
  public readonly functions: Functions;
  public readonly stacks: ParentStacks;
  public readonly network: Network;
  private internalErrors: unknown[] = [];

  constructor(options: SimulatedOrganizationOptions) {
    const { clock, s3, secrets } = this;
    const simulation = this.simulation = new SimulationState(clock, {
      ...options,
      readTemplateUrl: (url, caller) => s3.readTemplate(url, caller),
      checkResource: (type, { Code }, location) =>
        type === 'AWS::Lambda::Function' && Code?.S3Bucket ? this.validateFunctionCode(Code, location, options.onAssumption) : undefined,
    });
    this.unknowns = simulation.unknowns;
    this.random = new RandomSequence(simulation.seed, 'cloud');
    this.faults = new FaultInjector(simulation.seed);
    this.faults.settings = options.faults ?? {};
    this.eventLog.listeners.add(options);

    const services: Record<string, Service> = {};
    const limits = new RateLimits(clock, (operation) => operation in simulation.stackSetsService, simulation.unknowns.pooledRateLimit);
    const gateway = new Gateway(this, services, limits, createAuthorizer(simulation, s3, secrets));
    const sessions = new Sessions(simulation.organization.managementAccount);
    const urls = new PresignedUrls(this);
    const endpoint = createAwsEndpoint(gateway, sessions);
    this.network = (request) => urls.has(request.url) ? urls.put(request) : endpoint(request);

    const propagation = new Propagation(this);
    const roles = new Roles(propagation);
    const dynamoDb = new DynamoDb(propagation);
    const functions = this.functions = new Functions(this, this.network);
    const stateMachines = new StateMachines(this, functions, roles, propagation, gateway);
    this.stacks = new ParentStacks(this, simulation, {
      'AWS::CloudFormation::CustomResource': new CustomResource(this, functions, urls),
      'AWS::CloudFormation::Stack': createNestedStackType(() => this.stacks, s3),
      'AWS::CloudFormation::StackSet': createStackSetType(this, gateway, simulation.nativeStackSet),
      'AWS::Lambda::Function': createFunctionType(functions, s3, roles, sessions),
      ...createWaitConditionTypes(this, urls),
      ...createAlarmTypes(simulation.alarms),
      ...createIamTypes(roles, simulation),
      ...createTriggerTypes(stateMachines, new EventRules(clock, functions, simulation.organization)),
      ...createStorageTypes(simulation, dynamoDb, s3, secrets),
    });
    Object.assign(services, {
      cloudformation: {
        ...simulation.stackSetsService,
        ...createStackReadApi(this.stacks, simulation, this.eventLog),
        ...createStackWriteApi(this.stacks, s3),
      },
      organizations: simulation.organizationsService,
      dynamodb: dynamoDb.service,
      states: stateMachines.service,
      events: createEventBusService(this),
      sns: SNS_SERVICE,
      s3: s3.service,
      secretsmanager: secrets.service,
      monitoring: createCloudWatchService(simulation.alarms),
      ssm: { ...createSsmService(simulation), ...this.calendars.service },
      sts: createStsService(clock, simulation, roles, sessions),
    });
  }

  public abort(internalError: unknown): void {
    this.internalErrors.push(internalError);
  }

  /** Advances the clock until `promise` has settled, and returns its result. */
  public async runUntilSettled<T>(promise: Promise<T>): Promise<T> {
    let settled = false;
    const finish = (): void => { settled = true; };
    promise.then(finish, finish);
    await this.runClock(() => settled);
    if (!settled) {
      throw new UsageError(
        'SimulationStalled', 'The operation has not ended, and no further event is scheduled. Report this as a bug in the simulator.',
      );
    }
    return promise;
  }

  public advance(seconds: number): Promise<void> {
    return this.runClock(() => false, this.clock.now + seconds);
  }

  private async runClock(done: () => boolean, limit?: number): Promise<void> {
    await this.clock.runUntil(() => this.internalErrors.length > 0 || done(), limit);
    if (this.internalErrors.length > 0) throw this.internalErrors.splice(0)[0];
  }

  private validateFunctionCode(
    code: { S3Bucket: string; S3Key: string }, location: InstanceLocation, onAssumption?: AssumptionListener,
  ): string | undefined {
    // A missing bucket is an error only for an asset of the app, which is recognized by its key in the bucket that it was published to.
    const isInSimulation = this.s3.buckets.has(code.S3Bucket) || this.s3.buckets.values().some(({ objects }) => objects.has(code.S3Key));
    if (!isInSimulation || isAssumed([code.S3Bucket, code.S3Key])) {
      onAssumption?.('code', `s3://${code.S3Bucket}/${code.S3Key}`);
      return undefined;
    }
    try {
      this.s3.readFunctionCode(code, location);
      return undefined;
    } catch (error) {
      return getFailureReason(error);
    }
  }
}
