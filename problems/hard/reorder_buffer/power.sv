// Two pointers are all the order there is. Latches open only for a real write and see little other
// data, and each flop is clocked only when it may change. That takes many clock gates.
module reorder_buffer (
  input  logic       clk,
  input  logic       rst,
  input  logic       alloc,
  input  logic [2:0] alloc_dest,
  output logic       alloc_ready,
  output logic [2:0] alloc_tag,
  input  logic       complete,
  input  logic [2:0] complete_tag,
  input  logic [7:0] complete_value,
  input  logic       complete_fault,
  input  logic       squash,
  input  logic [2:0] squash_tag,
  output logic       commit_valid,
  input  logic       commit_ready,
  output logic [2:0] commit_dest,
  output logic [7:0] commit_value,
  output logic       commit_fault,
  input  logic [2:0] query,
  output logic       found,
  output logic [2:0] found_tag
);
  logic [65:0] picked;
  logic [26:0] results_n;
  logic [5:0]  to_gone, to_newest, head, tail, live, hits, rivals, done, faulty, target;
  logic [2:0]  gone_q, newest_q, pair, dest_n, named;
  logic [1:0]  bank;
  logic        wrapped_q, squashing, allocating, committing, clearing, unwrapping;

  // Bit i says that the tag is at least i.
  function automatic logic [5:0] reaches(input logic [2:0] tag);
    reaches = {tag[2] && tag[0], tag[2], tag[2] || &tag[1:0], |tag[2:1], |tag, 1'b1};
  endfunction

  // Bit i says that i follows the tag.
  function automatic logic [5:0] after(input logic [2:0] tag);
    after = {tag[2] && !tag[0], tag[1] && tag[0], tag[1] && !tag[0], tag == 3'd1, tag == 3'd0,
             tag[2] && tag[0]};
  endfunction

  // The entries follow `gone_q` and end at `newest_q`. They are wrapped if they include tag 0.
  assign to_gone   = reaches(gone_q);
  assign to_newest = reaches(newest_q);
  assign head      = after(gone_q);
  assign tail      = after(newest_q);
  assign live      = (~to_gone & to_newest) | ({6{wrapped_q}} & (~to_gone | to_newest));

  assign alloc_ready = !(&live);
  assign alloc_tag   = {|tail[5:4], |tail[3:2], !newest_q[0]};
  assign allocating  = alloc && alloc_ready;

  // Entries up to the newest are younger than all the others.
  assign rivals    = hits & (to_newest | {6{(hits[4:0] & to_newest[4:0]) == 5'd0}});
  assign found     = query != 3'd0 && hits != 6'd0;
  assign found_tag = {|rivals[5:4], |rivals[3:2] && rivals[5:4] == 2'd0,
                      rivals[5] || (!rivals[4] && (rivals[3] || (!rivals[2] && rivals[1])))};

  // An input is held still while it doesn't matter. Each pair of entries has a bus.
  assign bank      = {complete && complete_tag[0], complete && !complete_tag[0]};
  assign pair      = {3{complete}} & 3'(4'd1 << complete_tag[2:1]);
  assign results_n = ~({3{complete_fault, complete_value}}
                     & {{9{pair[2]}}, {9{pair[1]}}, {9{pair[0]}}});
  assign dest_n    = ~(alloc_dest & {3{allocating}});
  assign named     = squash_tag & {3{squash}};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic alloc_clk, complete_clk, either_clk;
  assign alloc_clk    = clk || !allocating;
  assign complete_clk = clk || !complete;
  assign either_clk   = clk || !(allocating || complete);

  for (genvar i = 0; i < 6; i++) begin : g_slot
    logic [7:0] value_n_l;
    logic [2:0] dest_n_l;
    logic       done_q, fault_n_q, writing, dest_clk, result_clk, done_clk;

    assign writing    = bank[i%2] && pair[i/2] && live[i] && !done_q;
    assign dest_clk   = alloc_clk || !tail[i];
    assign result_clk = complete_clk || !writing;
    assign done_clk   = either_clk || !(writing || (allocating && tail[i]));

    always_latch if (!dest_clk) dest_n_l = dest_n;
    always_latch if (!result_clk) value_n_l = results_n[9*(i/2)+:8];
    always_ff @(posedge result_clk) fault_n_q <= results_n[9*(i/2)+8];
    always_ff @(posedge done_clk) done_q <= live[i];

    assign hits[i]          = live[i] && (dest_n_l & query) == 3'd0 && &(dest_n_l | query);
    assign done[i]          = done_q;
    assign faulty[i]        = !fault_n_q;
    assign picked[11*i+:11] = {dest_n_l, value_n_l} & {11{head[i]}};
  end

  assign {commit_dest, commit_value} = ~((picked[0+:11] | picked[11+:11])
      | (picked[22+:11] | picked[33+:11]) | (picked[44+:11] | picked[55+:11]));
  assign commit_fault = |(head & faulty);
  assign commit_valid = |(head & done) && live != 6'd0;

  assign target     = 6'(8'd1 << named) & {5'h1f, squash};
  assign squashing  = |(target & live);
  assign committing = commit_valid && commit_ready;
  assign clearing   = rst || (committing && commit_fault);
  assign unwrapping = clearing || (committing && head[0]);

  logic gone_clk, newest_clk, wrapped_clk;
  assign gone_clk    = clk || !(rst || committing);
  assign newest_clk  = clk || !(clearing || squashing || allocating);
  assign wrapped_clk = clk || !(unwrapping || squashing || (allocating && tail[0]));

  always_ff @(posedge gone_clk) gone_q <= clearing ? 3'd5 : {|head[5:4], |head[3:2], !gone_q[0]};
  always_ff @(posedge newest_clk) newest_q <= clearing ? 3'd5 : squashing ? named : alloc_tag;
  always_ff @(posedge wrapped_clk) wrapped_q <= !unwrapping && (!squashing || |(target & to_gone));
endmodule
