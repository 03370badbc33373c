# Validates one node. Set the node's name and the image, then: kubectl create -f job.yaml
# The pod's exit code is the verdict, and its log has the findings.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: sb-
spec:
  # A retry would hide a fault that comes and goes.
  backoffLimit: 0
  activeDeadlineSeconds: 600
  template:
    spec:
      restartPolicy: Never
      nodeName: gpu-node-1
      containers:
        - name: sb
          image: sb:latest
          command: [sb, run, --level, standard, --output-dir, /results]
          env:
            # The pod's host name is not the node's.
            - name: SB_NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          securityContext:
            # To choose between NUMA nodes, and to pin memory for RDMA.
            capabilities: {add: [SYS_NICE, IPC_LOCK]}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits: {nvidia.com/gpu: 8}
          volumeMounts:
            - {name: results, mountPath: /results}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - {name: results, emptyDir: {}}
        - {name: shared-memory, emptyDir: {medium: Memory}}
