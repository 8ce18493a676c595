name: Baseline

on:
  pull_request:
    types: [opened, reopened, synchronize, labeled, unlabeled]
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      stage:
        description: The stage to approve
        required: true

permissions:
  contents: read
  id-token: write

env:
  AWS_REGION: us-east-1

jobs:
  plan:
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: actions/setup-node@v6
        with: { node-version: 26 }
      - run: npm ci
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.PLAN_ROLE_ARN }}
          aws-region: ${{ env.AWS_REGION }}
      - run: npx cdk synth --quiet
      - name: Plan
        env:
          CONDITION: ${{ !contains(github.event.pull_request.labels.*.name, 'allow-deletions') && '--fail-on-resource-delete' || '' }}
        run: npx ordered-stacksets plan cdk.out --format markdown ${CONDITION:+"$CONDITION"} > plan.md
      - name: Post the plan, also if it failed the check
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: if [ -s plan.md ]; then gh pr comment "$PULL_REQUEST" --body-file plan.md --edit-last --create-if-none; fi

  deploy:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    concurrency: deploy
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with: { node-version: 26 }
      - run: npm ci
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.DEPLOY_ROLE_ARN }}
          role-duration-seconds: 21600
          aws-region: ${{ env.AWS_REGION }}
      - run: npx cdk deploy Baseline --require-approval never

  approve:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    environment: approval
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with: { node-version: 26 }
      - run: npm ci
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.APPROVE_ROLE_ARN }}
          role-session-name: approval-${{ github.run_id }}
          aws-region: ${{ env.AWS_REGION }}
      - env:
          STAGE: ${{ inputs.stage }}
        run: npx ordered-stacksets approve Baseline --stage "$STAGE"
