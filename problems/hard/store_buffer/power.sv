// Keeps each byte and its strobe in latches, and the addresses on gated clocks. A latch opens only
// to be written, and the comparators and latches see the inputs only when they matter.
module store_buffer (
  input  logic        clk,
  input  logic        rst,
  input  logic        request,
  input  logic        write,
  input  logic [4:0]  address,
  input  logic [1:0]  strobes,
  input  logic [15:0] data,
  output logic        accepted,
  output logic [1:0]  found,
  output logic [7:0]  found_low,
  output logic [7:0]  found_high,
  output logic        mem_valid,
  input  logic        mem_ready,
  output logic [4:0]  mem_address,
  output logic [1:0]  mem_strobes,
  output logic [7:0]  mem_low,
  output logic [7:0]  mem_high
);
  logic [35:0] lows, highs;
  logic [15:0] stored;
  logic [4:0]  sought;
  logic [3:0]  valid_q, has_low, has_high, head, tail, hit, later, low_from, high_from;
  logic [1:0]  head_q;
  logic        storing, adding, drain;

  function automatic logic [8:0] pick(input logic [35:0] bytes, input logic [3:0] slot);
    pick = '1;
    for (int i = 0; i < 4; i++) pick = pick & (bytes[9*i+:9] | {9{!slot[i]}});
  endfunction

  assign head     = 4'd1 << head_q;
  assign tail     = ~valid_q & ({valid_q[2:0], valid_q[3]} | head);
  assign later    = hit & ~head;
  assign storing  = request && write;
  assign adding   = storing && later == '0;
  assign accepted = storing && (later != '0 || !(&valid_q));
  assign drain    = mem_valid && mem_ready;
  assign stored   = data & {16{storing}};
  assign sought   = address & {5{request}};

  logic [35:0] tags;
  assign mem_valid                  = valid_q != '0;
  assign mem_address                = 5'(pick(tags, head));
  assign {mem_strobes[0], mem_low}  = pick(lows, head);
  assign {mem_strobes[1], mem_high} = pick(highs, head);

  // Merging leaves at most one hit besides the oldest entry, so ages need no comparing.
  logic [3:0] low_hits, high_hits;
  assign low_hits   = hit & has_low & {4{!write}};
  assign high_hits  = hit & has_high & {4{!write}};
  assign found      = {|high_hits, |low_hits};
  assign low_from   = low_hits & (~head | {4{(low_hits & ~head) == '0}});
  assign high_from  = high_hits & (~head | {4{(high_hits & ~head) == '0}});
  assign found_low  = 8'(pick(lows, low_from));
  assign found_high = 8'(pick(highs, high_from));

  logic open;
  assign open = !clk && storing;

  for (genvar i = 0; i < 4; i++) begin : g_slot
    logic [8:0] low_l, high_l;
    logic [4:0] address_q;
    logic       fills, fill_clk, low_open, high_open;

    assign hit[i]    = request && valid_q[i] && address_q == sought;
    assign fills     = tail[i];
    assign fill_clk  = !(open && fills);
    assign low_open  = open && (fills || storing && later[i] && strobes[0]);
    assign high_open = open && (fills || storing && later[i] && strobes[1]);

    always_ff @(posedge fill_clk) address_q <= sought;
    always_latch if (low_open) low_l = {strobes[0], stored[7:0]};
    always_latch if (high_open) high_l = {strobes[1], stored[15:8]};

    assign {tags[9*i+:9], lows[9*i+:9], highs[9*i+:9]} = {4'd0, address_q, low_l, high_l};
    assign {has_low[i], has_high[i]} = {low_l[8], high_l[8]};
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic queue_clk;
  assign queue_clk = clk || !(rst || storing || drain);
  always_ff @(posedge queue_clk)
    valid_q <= rst ? '0 : valid_q & ~(head & {4{drain}}) | tail & {4{adding}};

  logic head_clk;
  assign head_clk = clk || !(rst || drain);
  always_ff @(posedge head_clk) head_q <= rst ? '0 : head_q + 2'd1;
endmodule
