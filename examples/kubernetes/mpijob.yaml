# Validates several nodes and the network between them, with Kubeflow's MPI Operator. Set the image and the number
# of workers, then: kubectl create -f mpijob.yaml
# Findings name the workers' pods; `kubectl get pods -o wide` gives their nodes.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: sb
spec:
  slotsPerWorker: 1
  launcherCreationPolicy: WaitForWorkersReady
  runPolicy:
    backoffLimit: 0
    activeDeadlineSeconds: 900
    # Keeps the workers' pods, so that their nodes can be looked up.
    cleanPodPolicy: None
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      restartPolicy: Never
      template:
        spec:
          containers:
            - name: sb
              image: sb:latest
              # sb runs mpirun itself, on the hosts that the operator has listed.
              command: [sb, run, --level, standard, --host-file, /etc/mpi/hostfile, --output-dir, /tmp/results]
              env:
                # The workers' host keys are new.
                - name: OMPI_MCA_plm_rsh_args
                  value: -o ConnectionAttempts=10 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null
    Worker:
      replicas: 4
      template:
        spec:
          containers:
            - name: sshd
              image: sb:latest
              # The image holds no host keys. The operator mounts the user's with modes that sshd would refuse.
              command: [sh, -c, 'ssh-keygen -A && mkdir -p /run/sshd && exec /usr/sbin/sshd -De -o StrictModes=no']
              securityContext:
                # To choose between NUMA nodes, and to pin memory for RDMA.
                capabilities: {add: [SYS_NICE, IPC_LOCK]}
              resources:
                limits: {nvidia.com/gpu: 8}
              volumeMounts:
                - {name: shared-memory, mountPath: /dev/shm}
          volumes:
            - {name: shared-memory, emptyDir: {medium: Memory}}
