# One PyTorch job over all hosts: sb run -c ddp.yaml -f hosts.ini
superbench:
  benchmarks:
    command:ddp:
      enable: true
      timeout: 300
      modes: [{name: torch.distributed, proc_num: 8, node_num: all}]
      parameters:
        # SB_ROOT is sb's own tree on each host, so this needs no shared file system.
        run: python3 -u "$SB_ROOT/share/sb/examples/pytorch/ddp.py"
