// Two pointers and a flag for wrapping are all the order there is. Payloads sit in latches that
// follow the inputs until the entry is live or complete, which needs no write decoder.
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
  logic [77:0] picked;
  logic [12:0] oldest;
  logic [5:0]  done_q, to_gone, to_newest, head, tail, live, hits, rivals, completed;
  logic [2:0]  gone_q, newest_q, newest, pair;
  logic        wrapped_q, past_gone, past_newest, squashing, allocating, leaving, restart, clearing;

  // Bit i says that the tag is at least i.
  function automatic logic [5:0] reaches(input logic [2:0] tag);
    reaches = {tag[2] && tag[0], tag[2], tag[2] || &tag[1:0], |tag[2:1], |tag, 1'b1};
  endfunction

  // Bit i says that i follows the tag.
  function automatic logic [5:0] after(input logic [2:0] tag);
    after = {tag[2] && !tag[0], tag[1] && tag[0], tag[1] && !tag[0], !(|tag[2:1]) && tag[0],
             !(|tag), tag[2] && tag[0]};
  endfunction

  function automatic logic above(input logic [2:0] p, q);
    above = 1'b0;
    for (int i = 0; i < 3; i++) above = (p[i] && !q[i]) || (above && (p[i] || !q[i]));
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
  assign rivals    = hits & (to_newest | {6{!(|(hits[4:0] & to_newest[4:0]))}});
  assign found     = |query && |hits;
  assign found_tag = {|rivals[5:4], !(|rivals[5:4]) && |rivals[3:2],
                      rivals[5] || (!rivals[4] && (rivals[3] || (!rivals[2] && rivals[1])))};

  assign pair = {3{complete}} & {complete_tag[2] && !complete_tag[1],
      !complete_tag[2] && complete_tag[1], !complete_tag[2] && !complete_tag[1]};

  for (genvar i = 0; i < 6; i++) begin : g_slot
    logic [8:0] result_l;
    logic [2:0] dest_l;
    logic       dest_open, result_open;

    assign dest_open   = !clk && !live[i];
    assign result_open = !clk && !done_q[i];

    always_latch if (dest_open) dest_l = alloc_dest;
    always_latch if (result_open) result_l = {complete_fault, complete_value};

    assign completed[i]     = pair[i/2] && complete_tag[0] == 1'(i);
    assign hits[i]          = live[i] && !(|(dest_l & ~query)) && &(dest_l | ~query);
    assign picked[13*i+:13] = {done_q[i], dest_l, result_l} | {13{!head[i]}};
  end

  assign oldest = (picked[0+:13] & picked[13+:13]) & (picked[26+:13] & picked[39+:13])
                & (picked[52+:13] & picked[65+:13]);
  assign {commit_dest, commit_fault, commit_value} = oldest[11:0];
  assign commit_valid = oldest[12] && |live;

  assign leaving  = rst || (commit_valid && commit_ready);
  assign restart  = rst || commit_fault;
  assign clearing = leaving && restart;

  assign past_gone   = above(squash_tag, gone_q);
  assign past_newest = above(squash_tag, newest_q);
  assign squashing   = squash && !(&squash_tag[2:1])
      && ((past_gone && !past_newest) || (wrapped_q && (past_gone || !past_newest)));
  assign newest      = ({3{squashing}} & squash_tag)
      | ({3{!squashing}} & (({3{allocating}} & alloc_tag) | ({3{!allocating}} & newest_q)));

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic gone_clk;
  assign gone_clk = clk || !leaving;

  // An empty buffer starts with both pointers at 5.
  always_ff @(posedge gone_clk) begin
    gone_q <= {restart || head[4] || head[5], !restart && |head[3:2], restart || !gone_q[0]};
  end

  always_ff @(posedge clk) begin
    done_q    <= live & (done_q | completed);
    newest_q  <= {newest[2] || clearing, newest[1] && !clearing, newest[0] || clearing};
    wrapped_q <= ((squashing && !past_gone) || (!squashing && (wrapped_q || allocating && tail[0])))
              && !(leaving && (restart || head[0]));
  end
endmodule
