# TD-FALCON's tactics beside every script, in the four hard cases, each against its own worst prey.
# No team has trained on these floors. For your own, copy this file and edit `maps`.
version: 1

experiments:
  - name: teams
    run: tactics
    seeds: 5
    settings:
      maps: [house, generated-1, generated-2, generated-3, generated-4, generated-5]
    against: best-script
    cases:
      learned: {policy: learned}
      best-script: {policy: best-script}
      searched-roles: {policy: searched-roles}
      random-tactics: {policy: random-tactics}
      chase: {policy: chase}
      cover: {policy: cover}
      intercept: {policy: intercept}
      ambush: {policy: ambush}

  - name: mujoco
    run: hunts
    seeds: 10
    settings: {scenario: house, hunts: 20}
    against: best-script
    cases:
      default: {}
      best-script: {policy: best-script}
