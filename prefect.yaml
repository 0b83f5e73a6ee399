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
    work_pool:
      name: lemmend
      job_variables:
        # Runs start in the folder from which you deploy, and so read its lemmend.toml.
        working_dir: "{{ $PWD }}"
        env:
          DO_NOT_TRACK: "1"
