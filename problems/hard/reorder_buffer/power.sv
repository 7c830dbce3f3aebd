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
  logic [71:0] payloads;
  logic [17:0] outcomes;
  logic [5:0]  done, head, from_head, below_tail, live, hits, rivals, completed;
  logic [2:0]  head_q, tail_q, newest, asked, named;
  logic        head_lap_q, tail_lap_q, wrapped, squashing, allocating, committing, clearing;

  function automatic logic [2:0] after(input logic [2:0] tag);
    after = {tag[0] ? tag[1] : tag[2], tag[0] ? !tag[1] && !tag[2] : tag[1], !tag[0]};
  endfunction

  // Bit i says that the tag is above i.
  function automatic logic [5:0] above(input logic [2:0] tag);
    above = {1'b0, tag[2] && tag[0], tag[2], tag[2] || &tag[1:0], |tag[2:1], |tag};
  endfunction

  function automatic logic below(input logic [2:0] p, q);
    below = 1'b0;
    for (int i = 0; i < 3; i++) below = (!p[i] && q[i]) || (below && (!p[i] || q[i]));
  endfunction

  assign wrapped    = head_lap_q != tail_lap_q;
  assign from_head  = ~above(head_q);
  assign head       = from_head & ~(from_head << 1);
  assign below_tail = above(tail_q);
  assign live       = (from_head & below_tail) | ({6{wrapped}} & (from_head | below_tail));

  // An input is held at zero while it doesn't matter. Odd and even entries have a bus each.
  assign asked     = query & {3{wrapped || head_q != tail_q}};
  assign named     = squash_tag & {3{squash}};
  assign completed = {6{complete}} & 6'(8'd1 << complete_tag);
  assign outcomes  = {2{complete_fault, complete_value}}
                   & {{9{complete && complete_tag[0]}}, {9{complete && !complete_tag[0]}}};

  assign alloc_ready = !(&live);
  assign alloc_tag   = tail_q;
  assign allocating  = alloc && alloc_ready;

  // Entries below the tail are younger than all the others.
  assign rivals = hits & (below_tail | {6{(hits & below_tail) == 6'd0}});
  assign found  = asked != 3'd0 && hits != 6'd0;
  assign found_tag = {|rivals[5:4], |rivals[3:2] && rivals[5:4] == 2'd0,
                      rivals[5] || (!rivals[4] && (rivals[3] || (!rivals[2] && rivals[1])))};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic alloc_clk, complete_clk;

  assign alloc_clk    = clk || !allocating;
  assign complete_clk = clk || !complete;

  for (genvar i = 0; i < 6; i++) begin : g_slot
    logic [7:0] value_l;
    logic [2:0] dest_l;
    logic       done_q, fault_q, dest_open;

    assign dest_open = !alloc_clk && tail_q == 3'(i);

    logic result_clk, done_clk;

    assign result_clk = complete_clk || !(completed[i] && !done_q);
    assign done_clk   = clk || !(rst || (live[i] ? completed[i] : done_q));

    always_latch if (dest_open) dest_l = alloc_dest & {3{alloc}};
    always_latch if (!result_clk) value_l = outcomes[9*(i%2)+:8];
    always_ff @(posedge result_clk) fault_q <= outcomes[9*(i%2)+8];
    always_ff @(posedge done_clk) done_q <= live[i] && !rst;

    assign payloads[12*i+:12] = {dest_l, fault_q, value_l};
    assign done[i]            = done_q;
    assign hits[i]            = live[i] && dest_l == asked;
  end

  always @* begin
    {commit_dest, commit_fault, commit_value} = '1;
    for (int i = 0; i < 6; i++) begin
      {commit_dest, commit_fault, commit_value} &= payloads[12*i+:12] | {12{!head[i]}};
    end
  end

  assign commit_valid = |(head & done) && (wrapped || live != 6'd0);
  assign committing   = commit_valid && commit_ready;
  assign clearing     = rst || (committing && commit_fault);
  assign squashing    = squash && !(&named[2:1]) && live[named];
  assign newest       = squashing ? named : tail_q;

  logic tail_en_l, tail_clk;
  always_latch if (!clk) tail_en_l = clearing || squashing || allocating;
  assign tail_clk = clk & tail_en_l;

  logic head_en_l, head_clk;
  always_latch if (!clk) head_en_l = rst || committing;
  assign head_clk = clk & head_en_l;

  always_ff @(posedge tail_clk) begin
    tail_q     <= clearing ? 3'd0 : after(newest);
    tail_lap_q <= !clearing
               && (squashing ? head_lap_q != below(named, head_q) : tail_lap_q)
                != (newest[2] && newest[0]);
  end

  always_ff @(posedge head_clk) begin
    head_q     <= clearing ? 3'd0 : after(head_q);
    head_lap_q <= !clearing && head_lap_q != head[5];
  end
endmodule
