# Runs lemmend every night on a Prefect work pool whose workers have it installed. See docs/scheduling.md.
name: lemmend

# The flow is in an installed package, so there is no code to fetch.
pull: []

deployments:
  - name: nightly
    entrypoint: lemmend.flows.schedule.scheduled
    parameters:
      # Absolute paths, as the workers see them.
      inputs: ["{{ $LEMMEND_INPUT }}"]
      artifacts: "{{ $LEMMEND_ARTIFACTS }}"
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW
    work_pool:
      name: lemmend
      job_variables:
        env:
          DO_NOT_TRACK: "1"
