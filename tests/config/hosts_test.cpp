#include "config/host_choice.hpp"
#include "os/environment.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

std::vector<std::string> names_of(const Inventory& inventory) {
  std::vector<std::string> names;
  std::ranges::transform(inventory.hosts, std::back_inserter(names), &Host::name);
  return names;
}

Inventory inventory_of(const std::string& text, HostChoice choice = {}) {
  const Sandbox box;
  box.write("hosts", text);
  choice.file = box.path("hosts");
  return choose_hosts(choice, {});
}

std::string error_in(const std::string& text) {
  return input_error_of([&] { inventory_of(text); });
}

TEST(HostList, RangesComeInSlurmsAndAnsiblesForms) {
  EXPECT_THAT(expand_host_names(",gpu[008-010,12],a ,"),
              ElementsAre("gpu008", "gpu009", "gpu010", "gpu12", "a"));
  EXPECT_THAT(expand_host_names("r[1-2]n[a:b].x"), ElementsAre("r1na.x", "r1nb.x", "r2na.x", "r2nb.x"));
  EXPECT_THAT(expand_host_names("n[08:12:2],m[9:10]"), ElementsAre("n08", "n10", "n12", "m9", "m10"));
}

TEST(HostList, WhatCouldPassForAnOptionAPathOrCodeIsRefused) {
  for (const char* list :
       {"-oProxyCommand=x", "..", "a/b", "a b", "a;b", "$(id)", "a'b", "a[2-1]", "a[1", "a[]", "a,a"}) {
    EXPECT_THAT(input_error_of([&] { parse_host_list(list); }), HasSubstr("--host-list: ")) << list;
  }
  for (const char* list : {"n[0-999999999]", "n[0-999][0-999][0-999]", "a[0-60000],b[0-60000]"}) {
    EXPECT_THAT(input_error_of([&] { parse_host_list(list); }), HasSubstr("limit of 100000")) << list;
  }
}

TEST(Inventory, IniAndYamlSayTheSame) {
  const std::string ini =
      "\xef\xbb\xbf[all:vars]\r\nansible_user = everyone\r\nansible_ssh_extra_args='-o A=b'\r\n"
      "; racks\r\n[rack] \r\n\tgpu[1:2]  # two\r\nodd:2222 ansible_host=10.0.0.9 "
      "ansible_ssh_private_key_file=\"my #key\"\r\n"
      "[zone:children]\r\nrack\r\n[zone:vars]\r\nansible_user=zone\r\nansible_port=23\r\n[rack:vars]"
      "\r\nansible_user=rack\r\n"
      "[other]\r\nlone\r\ngpu2 ansible_user=own";
  const std::string yaml = R"(# hosts
all:
  vars: {ansible_user: everyone, ansible_ssh_extra_args: -o A=b, unrelated: [1, "{{ x }}"]}
  children:
    zone:
      vars: {ansible_user: zone, ansible_port: 23}
      children:
        rack:
          vars: {ansible_user: rack}
          hosts:
            gpu[1:2]:
            odd: {ansible_port: 2222, ansible_host: 10.0.0.9, ansible_ssh_private_key_file: "my #key"}
    other:
      hosts:
        lone:
        gpu2: {ansible_user: own}
)";
  for (const std::string& text : {ini, yaml}) {
    const Inventory inventory = inventory_of(text, {.user = "weakest", .private_key = "key"});
    ASSERT_THAT(names_of(inventory), ElementsAre("gpu1", "gpu2", "odd", "lone"));
    EXPECT_EQ(inventory.hosts[1].login.user, "own");
    EXPECT_EQ(inventory.hosts[2].login, (Login{"10.0.0.9", "rack", 2222, "my #key", {"-o", "A=b"}}));
    EXPECT_EQ(inventory.hosts[0].login, (Login{"", "rack", 23, "key", {"-o", "A=b"}}));
    EXPECT_EQ(inventory.hosts[3].login.user, "everyone");
  }
}

TEST(Inventory, AnMpiHostfileNamesEachHostOnce) {
  const Inventory inventory = inventory_of("a slots=8 max_slots=8\nme@b\na\n\ngpu[01-02]\n");
  EXPECT_THAT(names_of(inventory), ElementsAre("a", "b", "gpu01", "gpu02"));
  EXPECT_EQ(inventory.hosts[1].login.user, "me");
}

TEST(Inventory, AnIpv6AddressIsNoHostWithAPort) {
  const Host host = inventory_of("# one\nfd00::22 slots=8\n").hosts.at(0);
  EXPECT_EQ(host.name, "fd00__22");
  EXPECT_EQ(host.login, Login{"fd00::22"});
  EXPECT_EQ(host.location.line, 2);
}

TEST(Inventory, YamlMayListItsHosts) {
  EXPECT_THAT(names_of(inventory_of("all:\n  hosts: [a, b]\nmore:\n  hosts: c\n")),
              ElementsAre("a", "b", "c"));
}

TEST(Inventory, MistakesGiveTheLine) {
  EXPECT_THAT(error_in("[all]\na b\n"), HasSubstr("hosts:2: expected name=value"));
  EXPECT_THAT(error_in("[all\n"), HasSubstr("hosts:1: expected [group]"));
  EXPECT_THAT(error_in("a\n[gpus:vars]\nansible_user=x\n"), HasSubstr("hosts:3: there is no group 'gpus'"));
  EXPECT_THAT(error_in("\na ansible_port=ssh\n"),
              HasSubstr("hosts:2: ansible_port: 'ssh' is not a whole number"));
  EXPECT_THAT(error_in("a ansible_user=-oX\n"), HasSubstr("is no user name"));
  EXPECT_THAT(error_in("a ansible_host='{{ ip }}'\n"), HasSubstr("templates are not evaluated"));
  EXPECT_THAT(error_in("a ansible_connection=winrm\n"), HasSubstr("unknown connection 'winrm'"));
  EXPECT_THAT(error_in("[g]\na\n[g:children]\ng\n"), HasSubstr("is its own child"));
  EXPECT_THAT(error_in("all:\n  host:\n    a:\n"),
              HasSubstr("hosts:2: unknown key 'host'; the nearest is 'hosts'"));
  EXPECT_THAT(error_in("# nothing\n"), HasSubstr("names no host"));
}

TEST(Inventory, APasswordIsNeitherUsedNorShown) {
  EXPECT_THAT(inventory_of("a ansible_ssh_pass=hunter2\n").warnings,
              ElementsAre(AllOf(HasSubstr("hosts:1: the password is not used"), Not(HasSubstr("hunter2")))));
  for (const char* line :
       {"a ansible_password=my hunter2", "a ansible_password='hunter2", "ansible_password=hunter2"}) {
    EXPECT_THAT(error_in(line), AllOf(HasSubstr("hosts:1: "), Not(HasSubstr("hunter2"))));
  }
}

TEST(HostChoice, ThisMachineGoesByTheNameGivenToIt) {
  EXPECT_THAT(names_of(inventory_of("[all] \nlocalhost ansible_connection=local")),
              ElementsAre(os::hostname()));
  EXPECT_THAT(names_of(inventory_of("here ansible_connection=local")), ElementsAre("here"));
  EXPECT_THAT(names_of(choose_hosts({}, {{"SB_NODE_NAME", "pod"}, {"SLURMD_NODENAME", "slurm"}})),
              ElementsAre("pod"));
  EXPECT_THAT(names_of(choose_hosts({.node_name = "flag"}, {{"SB_NODE_NAME", "pod"}})), ElementsAre("flag"));
  EXPECT_THAT(input_error_of([] { choose_hosts({.node_name = "../x"}, {}); }), HasSubstr("is no host name"));
}

TEST(HostChoice, AnAllocationIsUsedByItsJobAndNotByItsTasksOrProlog) {
  const Variables job = {{"SLURM_JOB_NODELIST", "n[1-2]"}, {"SLURMD_NODENAME", "n2"}};
  EXPECT_THAT(names_of(choose_hosts({}, job)), ElementsAre("n1", "n2"));
  const std::vector<Host> listed = choose_hosts({.list = "n1,outside"}, job).hosts;
  EXPECT_EQ(listed[0].connection, Connection::Slurm);
  EXPECT_EQ(listed[1].connection, Connection::Ssh);
  for (const auto& [name, value] :
       Variables{{"SLURM_STEP_ID", "0"}, {"SLURM_SCRIPT_CONTEXT", "prolog_slurmd"}}) {
    Variables environment = job;
    environment[name] = value;
    EXPECT_THAT(names_of(choose_hosts({}, environment)), ElementsAre("n2"));
  }
}

}  // namespace
}  // namespace sb::test
