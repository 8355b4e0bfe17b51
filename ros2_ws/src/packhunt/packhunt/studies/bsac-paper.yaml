# BSAC's strategy networks against plain SAC: the same code, settings and steps, with one node.
# The temperature is learned, which takes out BSAC's 1/m. Raise steps and seeds on a cluster.
version: 1

experiments:
  - name: hopper
    run: joints
    seeds: [101, 102, 103, 104, 105, 106, 107, 108]
    settings: {task: hopper, steps: 50000}
    against: sac
    cases:
      sac: {network: sac}
      hopper-3p: {network: hopper-3p}

  - name: walker
    run: joints
    seeds: [101, 102, 103, 104, 105]
    settings: {task: walker, steps: 70000}
    against: sac
    cases:
      sac: {network: sac}
      walker-5p: {network: walker-5p}

  - name: humanoid
    run: joints
    seeds: [101, 102, 103]
    settings: {task: humanoid, steps: 60000}
    against: sac
    cases:
      sac: {network: sac}
      humanoid-3p: {network: humanoid-3p}
      humanoid-5p: {network: humanoid-5p}
      humanoid-9p: {network: humanoid-9p}
