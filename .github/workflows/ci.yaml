name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  crds:
    name: Prove the pins by pulling their CRDs
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read # to check out the repository
    steps:
      - uses: actions/checkout@v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6.0.0
        with:
          python-version: "3.11"
      - run: ./bp crds --out "$RUNNER_TEMP/crds"
      - uses: actions/upload-artifact@v4.6.2
        with:
          name: crds
          path: ${{ runner.temp }}/crds
          retention-days: 1

  # A pin that cannot be pulled fails the job above. The tests then run without the real CRDs.
  check:
    name: Lint and test
    needs: crds
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read # to check out the repository
    steps:
      - uses: actions/checkout@v5.0.0
        with:
          persist-credentials: false
          fetch-depth: 0 # tests hold today's code against the first release
      - uses: actions/setup-python@v6.0.0
        with:
          python-version: "3.11"
      - name: Keep the pinned programs between runs
        uses: actions/cache@v4.3.0
        with:
          path: ~/.cache/bp-crossplane/programs
          key: programs-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('src/bp_crossplane/tools/pins.py') }}
      - name: Install every program, so that no test skips
        run: ./bp tools --install all
      - if: needs.crds.result == 'success'
        uses: actions/download-artifact@v5.0.0
        with:
          name: crds
          path: ${{ runner.temp }}/crds
      - name: Lint and test
        run: bash .ci/run
        env:
          BP_CRDS: ${{ needs.crds.result == 'success' && format('{0}/crds', runner.temp) || '' }}

  live:
    name: Test against real controllers
    needs: crds
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read # to check out the repository
    steps:
      - uses: actions/checkout@v5.0.0
        with:
          persist-credentials: false
          fetch-depth: 0 # tests hold today's code against the first release
      - uses: actions/setup-python@v6.0.0
        with:
          python-version: "3.11"
      - name: Keep the pinned programs between runs
        uses: actions/cache@v4.3.0
        with:
          path: ~/.cache/bp-crossplane/programs
          key: programs-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('src/bp_crossplane/tools/pins.py') }}
      - name: Install every program, so that no test skips
        run: ./bp tools --install all
      - if: needs.crds.result == 'success'
        uses: actions/download-artifact@v5.0.0
        with:
          name: crds
          path: ${{ runner.temp }}/crds
      - name: Run the live suite, as root for its network namespace
        run: sudo --preserve-env=BP_CRDS env "PATH=$PATH" "BP_CACHE_DIR=$HOME/.cache/bp-crossplane" ./bp test --live
        env:
          BP_CRDS: ${{ needs.crds.result == 'success' && format('{0}/crds', runner.temp) || '' }}

  kind:
    name: Run the bundle under real Flux
    runs-on: ubuntu-24.04 # has Docker, kind, kubectl and yq
    timeout-minutes: 45
    env:
      REGISTRY: 172.30.0.200:5000
      FLEET: ${{ github.workspace }}/../fleet
      SOVEREIGN: ${{ github.workspace }}/../fleet/clusters/kind.example.net
      COSIGN_PASSWORD: ""
    permissions:
      contents: read # to check out the repository
    steps:
      - uses: actions/checkout@v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6.0.0
        with:
          python-version: "3.11"
      - name: Put bp and the pinned programs on PATH
        run: |
          echo "$PWD" >> "$GITHUB_PATH"
          for program in helm flux cosign kustomize; do
            dirname "$(./bp tools --path "$program")" >> "$GITHUB_PATH"
          done
      - name: Start a registry with a CA of its own, and a cluster beside it
        working-directory: ${{ runner.temp }}
        run: |
          mkdir tls
          openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=registry \
            -addext "subjectAltName=IP:${REGISTRY%:*}" -keyout tls/key.pem -out tls/ca.crt
          sudo cp tls/ca.crt /usr/local/share/ca-certificates/registry.crt
          sudo update-ca-certificates
          docker network create kind --subnet 172.30.0.0/16
          docker run --detach --network kind --ip "${REGISTRY%:*}" --volume "$PWD/tls:/tls:ro" \
            --env REGISTRY_HTTP_TLS_CERTIFICATE=/tls/ca.crt --env REGISTRY_HTTP_TLS_KEY=/tls/key.pem registry:2.8.3
          kind create cluster --image kindest/node:v1.34.0 --wait 3m
      - name: Write a fleet as a user would
        id: fleet
        run: |
          mkdir "$FLEET" && cd "$FLEET"
          bp init --registry "oci://$REGISTRY" --signer secret:cosign --git-url https://git.example.net/fleet.git
          bp add-cluster kind.example.net --cloud local-host
          cp "$GITHUB_WORKSPACE/clusters/local.example.net/infrastructure/hello.yaml" "$SOVEREIGN/infrastructure"
          echo "  - hello.yaml" >> "$SOVEREIGN/infrastructure/kustomization.yaml"
          cp -r "$GITHUB_WORKSPACE/.github/kind" clusters/_kind
          echo "components: [../_kind]" >> "$SOVEREIGN/kustomization.yaml"
          bp validate --strict
      - name: Publish its chart, signed with a key
        run: |
          cosign generate-key-pair --output-key-prefix "$RUNNER_TEMP/cosign"
          (cd "$FLEET" && bp publish --key "$RUNNER_TEMP/cosign.key")
          .github/kind/push --first
      - name: Start Flux
        run: |
          helm install flux-operator oci://ghcr.io/controlplaneio-fluxcd/charts/flux-operator \
            --version "$(yq .fluxOperator.version platform/crossplane/packages.yaml)" \
            --set multitenancy.enabled=true --set multitenancy.defaultServiceAccount=flux-operator \
            --namespace flux-system --create-namespace --wait
          kubectl config set-context --current --namespace flux-system
          kubectl create secret generic cosign --from-file "$RUNNER_TEMP/cosign.pub"
          kubectl create secret generic registry-ca --from-file "$RUNNER_TEMP/tls/ca.crt"
          kustomize build "$SOVEREIGN" | yq 'select(.kind == "FluxInstance")' | kubectl apply --filename -
      - name: The bundle takes the cluster to a Ready claim
        run: |
          kubectl wait resourceset/bp-crossplane --for=create --timeout=5m
          kubectl wait resourceset/bp-crossplane --for=condition=Ready --timeout=15m
          # No waiting here: a Ready bundle means that all of this is so.
          kubectl wait helmrelease/crossplane helmrelease/bp-crossplane-apis helmrelease/bp-crossplane-configs --for=condition=Ready --timeout=0
          kubectl --namespace infrastructure wait localhostenvironment/hello --for=condition=Ready --timeout=0
          kubectl --namespace hello get configmap/environment --output yaml
      - name: Dropping the inputs and reverting that uninstalls nothing
        run: |
          releases() { kubectl get helmrelease --output 'jsonpath={.items[*].metadata.uid} {.items[*].metadata.deletionTimestamp}'; }
          before=$(releases)
          listing=$SOVEREIGN/infrastructure/resource-plane/crossplane/kustomization.yaml
          sed -i.before '/- inputs.yaml/d' "$listing"
          .github/kind/push
          kubectl wait resourcesetinputprovider/sovereign --for=delete --timeout=2m
          mv "$listing.before" "$listing"
          .github/kind/push
          kubectl wait resourcesetinputprovider/sovereign --for=condition=Ready --timeout=2m
          kubectl annotate resourceset/bp-crossplane reconcile.fluxcd.io/requestedAt=reverted
          kubectl wait resourceset/bp-crossplane --for='jsonpath={.status.lastHandledReconcileAt}=reverted' --timeout=5m
          kubectl wait resourceset/bp-crossplane --for=condition=Ready --timeout=5m
          test "$(releases)" = "$before"
      - name: Removing the bundle leaves the claim, and does not hang
        run: |
          sed -i.before 's/- crossplane/- native/' "$SOVEREIGN/infrastructure/resource-plane/kustomization.yaml"
          .github/kind/push
          kubectl wait resourceset/bp-crossplane helmrelease/crossplane --for=delete --timeout=5m
          kubectl --namespace crossplane-system wait deployment/crossplane --for=delete --timeout=2m
          kubectl --namespace crossplane-system get secret/crossplane-root-ca
          kubectl --namespace infrastructure get localhostenvironment/hello
      - name: With the bundle back, Crossplane reaches the function that it left
        run: |
          selector=$SOVEREIGN/infrastructure/resource-plane/kustomization.yaml
          mv "$selector.before" "$selector"
          sed -i 's/greeting: .*/greeting: again/' "$SOVEREIGN/infrastructure/hello.yaml"
          .github/kind/push
          kubectl wait resourceset/bp-crossplane --for=condition=Ready --timeout=15m
          # No waiting here either: the claim must not have passed on its old verdict.
          kubectl --namespace hello wait configmap/environment --for='jsonpath={.data.greeting}=again' --timeout=0
      - name: A Namespace made by someone else is left alone
        run: |
          kubectl create namespace theirs
          yq '.metadata.name = "intruder" | .spec.parameters.namespace = "theirs"' examples/local-host.yaml | kubectl apply --filename -
          kubectl --namespace infrastructure wait localhostenvironment/intruder --timeout=3m \
            --for='jsonpath={.status.conditions[?(@.type=="Fulfilled")].reason}=NamespaceTaken'
          test -z "$(kubectl get namespace theirs --output 'jsonpath={.metadata.ownerReferences}')"
      - name: Describe what failed
        if: failure()
        run: |
          set +e
          kubectl get fluxinstance,resourceset --output yaml
          flux get all
          kubectl describe functions.pkg.crossplane.io,claim,composite --all-namespaces
          kubectl --namespace crossplane-system logs deployment/crossplane --tail 200
