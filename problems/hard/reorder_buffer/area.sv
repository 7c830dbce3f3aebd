// Two pointers and a flag for a wrapped tail are all the order there is. Payloads sit in latches
// that follow the inputs until the entry is live or complete, which needs no write decoder.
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
  logic [5:0]  done, head, from_head, below_tail, live, hits, rivals;
  logic [2:0]  head_q, tail_q, newest;
  logic        wrapped_q, squash_late, squash_early, squashing, moving, committing, clearing;

  // Stored inverted, which saves gates.
  logic [5:0] done_n_q;

  assign done = ~done_n_q;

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

  assign from_head  = ~above(head_q);
  assign head       = from_head & ~(from_head << 1);
  assign below_tail = above(tail_q);
  assign live       = (from_head & below_tail) | ({6{wrapped_q}} & (from_head | below_tail));

  assign alloc_ready = !(&live);
  assign alloc_tag   = tail_q;

  // Entries below the tail are younger than all the others.
  assign rivals = hits & (below_tail | {6{(hits & below_tail) == 6'd0}});
  assign found  = query != 3'd0 && hits != 6'd0;
  assign found_tag = {|rivals[5:4], |rivals[3:2] && rivals[5:4] == 2'd0,
                      rivals[5] || (!rivals[4] && (rivals[3] || (!rivals[2] && rivals[1])))};

  for (genvar i = 0; i < 6; i++) begin : g_slot
    logic [8:0] result_l;
    logic [2:0] dest_l;
    logic       dest_open, result_open;

    assign dest_open   = !clk && !live[i];
    assign result_open = !clk && !done[i];

    always_latch if (dest_open) dest_l = alloc_dest;
    always_latch if (result_open) result_l = {complete_fault, complete_value};

    assign payloads[12*i+:12] = {dest_l, result_l};
    assign hits[i]            = live[i] && dest_l == query;
  end

  always @* begin
    {commit_dest, commit_fault, commit_value} = '1;
    for (int i = 0; i < 6; i++) begin
      {commit_dest, commit_fault, commit_value} &= payloads[12*i+:12] | {12{!head[i]}};
    end
  end

  assign commit_valid = |(head & done) && (wrapped_q || live != 6'd0);
  assign committing   = commit_valid && commit_ready;
  assign clearing     = rst || (committing && commit_fault);

  assign squash_late  = below(squash_tag, head_q);
  assign squash_early = below(squash_tag, tail_q);
  assign squashing    = squash && !(&squash_tag[2:1])
      && (wrapped_q ? !squash_late || squash_early : !squash_late && squash_early);
  assign moving = squashing || (alloc && alloc_ready);
  assign newest = squashing ? squash_tag : tail_q;

  logic tail_en_l, tail_clk;
  always_latch if (!clk) tail_en_l = clearing || moving;
  assign tail_clk = clk & tail_en_l;

  logic head_en_l, head_clk;
  always_latch if (!clk) head_en_l = rst || committing;
  assign head_clk = clk & head_en_l;

  always_ff @(posedge tail_clk) tail_q <= clearing ? 3'd0 : after(newest);
  always_ff @(posedge head_clk) head_q <= clearing ? 3'd0 : after(head_q);

  always_ff @(posedge clk) begin
    done_n_q <= ~(live & (done | ({6{complete}} & 6'(8'd1 << complete_tag))));
    wrapped_q <= !clearing && !(committing && head[5])
        && ((squashing ? squash_late : wrapped_q) || (moving && newest[2] && newest[0]));
  end
endmodule
