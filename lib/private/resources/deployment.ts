import { Annotations, Aspects, CfnResource, Stack, Token } from 'aws-cdk-lib';
import { Construct, IConstruct } from 'constructs';
import { computeHash } from '../../contract/hash';
import { isAccountId } from '../../contract/identifiers';
import { RESOURCE_TYPES } from '../../contract/resource-properties';
import { SynthError } from '../../contract/synth-error-codes';
import type { OutputOptions, StackSet } from '../../stack-set';
import type { Wave } from '../../wave';
import { findExternalDependencies, resolveDependsOn, validateStagedDependencies } from '../model/construct-dependencies';
import { DeploymentDeclaration, formatOutput, getCallAs, isValidRunOrder, OutputDeclaration, StackSetDeclaration } from '../model/declarations';
import { buildOutputProperties } from '../model/property-builders';
import { ResolvedConfiguration } from '../model/resolved-configuration';
import { findReferencedConstructs } from '../model/tokens';
import { DeferredAttribute, validateDeferredAttributes } from '../model/validation/deferred-attributes';
import { AdoptionScan, getScanCount } from './adoption-scan';
import { AssetsResource } from './assets-resource';
import { DeploymentContext } from './deployment-context';
import { DeploymentPolicy } from './deployment-policy';
import { addLazyDependencies, appendHashToLogicalId, LazyCustomResource } from './lazy-resources';
import { getRootStack } from './provider/policies';
import { validatePolicySize, validateTotalPolicySize } from './provider/policy-size';
import { Provider } from './provider/provider';
import { StepChain } from './step-chain';
import { TemplateCheckResource } from './template-check-resource';

type DeclaredOption = 'accountChanges' | 'timeoutSeconds' | 'revision' | 'maxDeletedStacks' | 'confirmationToken' | 'removalPolicy'
  | 'stages' | 'changeCalendars' | 'alarmRoleName' | 'isPerAccount';

export interface DeploymentProps extends Pick<DeploymentDeclaration, DeclaredOption> {
  readonly outputRoleName?: string;
  /** Called once for each distinct `runOrder`. */
  readonly createWave: (runOrder: number) => Wave;
}

const deploymentsByStack = new WeakMap<Stack, Deployment[]>();

/**
 * The CloudFormation resources of one `OrderedStackSets`. Each depends on the one before it:
 *
 *     policies -> assets -> cleanup -> adoption scans -> plan -> wave 1 -> wave 2 -> ...
 *     policy -> template check -> assets -> cleanup -> adoption scans -> plan -> wave 1 -> wave 2 -> ...
 *
 * Every configuration change replaces the cleanup resource. CloudFormation deletes the unused one after the update or its rollback
 * has finished, and that Delete request starts the removal of stack sets and instances that are no longer desired.
 */
export class Deployment implements DeploymentContext {
  public readonly provider: Provider;
  public readonly cleanupResource: CfnResource;
  public readonly planResource: CfnResource;
  public readonly waves = new Map<number, Wave>();

  private readonly stack: Stack;
  private readonly policy: DeploymentPolicy;
  private readonly stepChain: StepChain;
  /** The resource of each wave in the last stage, by `runOrder`. */
  private readonly waveResources = new Map<number, CfnResource>();
  private readonly stackSets: StackSetDeclaration[] = [];
  private readonly outputs: OutputDeclaration[] = [];
  private readonly adoptionScans: AdoptionScan[] = [];
  private readonly accountLookups: Record<string, string> = {};
  private cache: { configuration?: ResolvedConfiguration; deferredAttributeErrors?: SynthError[] } = {};

  constructor(private readonly scope: Construct, private readonly props: DeploymentProps) {
    this.stack = Stack.of(scope);
    deploymentsByStack.set(this.stack, [...this.deploymentsInStack, this]);
    this.provider = Provider.getOrCreate(scope);
    if (props.accountChanges._follow) this.provider.addAccountChangeTriggers();

    this.cleanupResource = this.addCustomResource('Cleanup', RESOURCE_TYPES.cleanup, () => ({ encryptionKey: this.provider.encryptionKeyArn }));
    appendHashToLogicalId(this.cleanupResource, () => this.configuration.hash);
    const assetsResource = new AssetsResource(scope, 'Assets', this.provider.serviceToken, this.stackSets, () => this.configuration);
    this.policy = new DeploymentPolicy(scope, 'Grants', this.provider, () => this.configuration);
    assetsResource.node.addDependency(this.provider.dependable, this.policy.resource);
    this.cleanupResource.node.addDependency(this.provider.dependable, this.policy.resource, assetsResource);
    this.cleanupResource.node.addDependency(this.provider.updatePolicy, this.provider.adoptionPolicies);
    const templateCheck = new TemplateCheckResource(
      scope, 'TemplateCheck', this.provider.serviceToken, () => this.configuration, (runOrder) => this.getExternalDependencies(runOrder).length > 0,
    );
    templateCheck.node.addDependency(this.provider.dependable, this.policy.resource);
    for (const resource of [assetsResource, this.cleanupResource]) resource.node.addDependency(templateCheck);
    this.planResource = this.addCustomResource('Plan', RESOURCE_TYPES.plan, () => this.configuration.planProperties);
    this.planResource.node.addDependency(this.cleanupResource);
    this.stepChain = new StepChain(scope, {
      planResource: this.planResource,
      stages: props.stages,
      hasGates: props.stages !== undefined || props.changeCalendars !== undefined,
      isPerAccount: props.isPerAccount,
      timeoutSeconds: props.timeoutSeconds,
      backupLocation: this.provider.backupLocation,
      getConfiguration: () => this.configuration,
      getExternalDependencies: (runOrder) => this.getExternalDependencies(runOrder),
      getReferencedResources: (runOrder) => this.getReferencedResources(runOrder),
      renderProperties: (properties) => this.renderProperties(properties),
    });

    // Aspects run at the start of each synth, and may add tags.
    Aspects.of(scope).add({ visit: () => this.invalidateCache() });
    // The CDK evaluates dependencies after all aspects. An aspect may have filled the cache while a StackSetStack was incomplete.
    addLazyDependencies(this.cleanupResource, () => {
      this.invalidateCache();
      return [];
    });
    scope.node.addValidation({ validate: () => [...new Set(this.collectErrors().map((error) => error.message))] });
  }

  public addStackSet(stackSet: StackSetDeclaration): void {
    const { runOrder } = stackSet;
    this.stackSets.push(stackSet);
    // The provider can refuse a destroy only after it has begun, and CloudFormation may then delete the provider anyway.
    if (stackSet.terminationProtection) getRootStack(this.stack).terminationProtection = true;
    if (stackSet.adopt) {
      this.provider.adoptionPolicies.addStackSet({ name: String(stackSet.name), usesDelegatedAdmin: getCallAs(stackSet) === 'DELEGATED_ADMIN' });
      if (this.adoptionScans.length < getScanCount(this.stackSets.filter(({ adopt }) => adopt).length)) this.addAdoptionScan();
    }
    this.invalidateCache();
    if (isValidRunOrder(runOrder) && !this.waves.has(runOrder)) this.waves.set(runOrder, this.props.createWave(runOrder));
  }

  public addWaveResources(scope: Construct, runOrder: number): CfnResource {
    const { resource } = this.stepChain.addWave(scope, runOrder).at(-1)!;
    this.waveResources.set(runOrder, resource);
    return resource;
  }

  public getCompletionResources(construct: StackSet): IConstruct[] {
    const { runOrder } = construct;
    const isBarrier = this.props.stages && this.stackSets.some((stackSet) => stackSet.construct === construct && stackSet.barrier);
    return isBarrier ? this.stepChain.getFirstStageResources(runOrder) : [this.waves.get(runOrder) ?? []].flat();
  }

  /** Returns a token for the id of `account`, which the plan resource looks up. An id, or a token from an earlier call, is returned unchanged. */
  public resolveAccountId(account: string): string {
    if (isAccountId(account) || findReferencedConstructs(account).has(this.planResource)) return account;
    const attributeName = `Account${computeHash(this.stack.resolve(account))}`;
    this.accountLookups[attributeName] = account;
    this.invalidateCache();
    return this.planResource.getAtt(attributeName).toString();
  }

  public resolveOutput(construct: StackSet, outputName: string, options: OutputOptions): string {
    const stackSet = this.stackSets.find((declaration) => declaration.construct === construct)!;
    const { account } = options;
    const region = options.region ?? (stackSet.regions.length === 1 && !Token.isUnresolved(stackSet.regions) ? stackSet.regions[0] : undefined);
    const roleName = options.roleName ?? this.props.outputRoleName;
    const id = `Output${computeHash(this.stack.resolve([stackSet.name, outputName, account, region ?? '', roleName ?? '']))}`;
    const resource = this.scope.node.tryFindChild(id) as CfnResource | undefined
      ?? this.addOutputResource(id, { stackSet, outputName, account, region, roleName });
    return resource.getAtt('Value').toString();
  }

  private get deploymentsInStack(): Deployment[] {
    return deploymentsByStack.get(this.stack) ?? [];
  }

  private get configuration(): ResolvedConfiguration {
    return this.cache.configuration ??= new ResolvedConfiguration(this.stack, {
      ...this.props,
      planId: this.stack.getLogicalId(this.planResource),
      stackSets: this.stackSets.map((stackSet) => ({ ...stackSet, dependsOn: resolveDependsOn(stackSet, this.stackSets, this.waves) })),
      siblingStackSetNames: this.deploymentsInStack.flatMap((other) => (other === this ? [] : other.stackSets.map(({ name }) => name))).sort(),
      constructCount: this.deploymentsInStack.length,
      accountLookups: this.accountLookups,
      outputs: this.outputs,
    });
  }

  private get deferredAttributeErrors(): SynthError[] {
    return this.cache.deferredAttributeErrors ??= this.collectDeferredAttributeErrors();
  }

  private collectDeferredAttributeErrors(): SynthError[] {
    const attributes: DeferredAttribute[] = [
      { resource: this.planResource, label: 'accountId()', runOrder: 0 },
      ...Array.from(this.waveResources, ([runOrder, resource]) => (
        { resource, label: `a result of wave ${runOrder}`, runOrder: this.props.stages ? Infinity : runOrder }
      )),
      ...this.outputs.map((output) => ({ resource: output.resource, label: `the ${formatOutput(output)}`, runOrder: output.stackSet.runOrder })),
    ];
    return this.configuration.stackSets.flatMap((stackSet) => [...validateDeferredAttributes(stackSet, attributes)]);
  }

  private getExternalDependencies(runOrder: number): IConstruct[] {
    return findExternalDependencies(runOrder, this.stackSets, this.waves);
  }

  /** Reads the declarations, not the configuration: the CDK calls this while it adds dependencies, when a StackSetStack is incomplete. */
  private getReferencedResources(runOrder: number): IConstruct[] {
    const values = this.stackSets.filter((stackSet) => stackSet.runOrder === runOrder)
      .map(({ parameters, parameterOverrides, tags, description }) => [parameters, parameterOverrides, tags, description]);
    return [...findReferencedConstructs(values)].filter((target) => CfnResource.isCfnResource(target) && target.stack === this.stack);
  }

  private invalidateCache(): void {
    this.cache = {};
  }

  private collectErrors(): SynthError[] {
    const { sizeWarning } = this.configuration;
    if (sizeWarning) Annotations.of(this.scope).addWarningV2('cdk-ordered-stacksets:requestSize', sizeWarning);
    // The deployments of a stack share one role. Only the first reports the total size, so that the error appears once.
    const isFirstInStack = this === this.deploymentsInStack[0];
    return [
      ...this.configuration.errors,
      ...this.deferredAttributeErrors,
      ...this.props.stages ? validateStagedDependencies(this.stackSets, this.waves) : [],
      ...this.stepChain.validateResourceCount(),
      ...validatePolicySize(this.policy.statements),
      ...isFirstInStack ? validateTotalPolicySize(this.deploymentsInStack.map((deployment) => deployment.policy.statements)) : [],
    ];
  }

  private addAdoptionScan(): void {
    const scan = new AdoptionScan(this.scope, `AdoptionScan${this.adoptionScans.length + 1}`, {
      index: this.adoptionScans.length,
      serviceToken: this.provider.serviceToken,
      predecessor: this.adoptionScans.at(-1) ?? this.cleanupResource,
      getConfiguration: () => this.configuration,
    });
    this.planResource.node.addDependency(scan);
    this.adoptionScans.push(scan);
  }

  private addOutputResource(id: string, options: Omit<OutputDeclaration, 'resource'>): CfnResource {
    const { runOrder } = options.stackSet;
    const accountId = this.resolveAccountId(options.account);
    const resource: CfnResource = this.addCustomResource(id, RESOURCE_TYPES.output, () => (
      buildOutputProperties({ ...options, resource }, accountId, this.configuration.getUpstreamTokens(runOrder + 1))
    ));
    const wave = this.waves.get(runOrder);
    resource.node.addDependency(...wave && this.props.stages ? this.stepChain.getFirstStageResources(runOrder) : [wave ?? this.planResource]);
    this.outputs.push({ ...options, resource });
    this.invalidateCache();
    return resource;
  }

  private addCustomResource(id: string, type: string, produceProperties: () => object): CfnResource {
    return new LazyCustomResource(this.scope, id, type, () => this.renderProperties(produceProperties()));
  }

  private renderProperties(specificProperties: object): object {
    // With such an error a resource may reference itself, which recent versions of aws-cdk-lib reject before validations run.
    // Rendering no properties lets `collectErrors` report the cause. Without a ServiceToken the resource cannot be deployed.
    if (this.deferredAttributeErrors.length > 0) return {};
    return { ServiceToken: this.provider.serviceToken, ...this.configuration.commonProperties, ...specificProperties };
  }
}
