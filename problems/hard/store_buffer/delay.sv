// One-hot pointers, and a flag for each byte that says it is the youngest for its address, so
// forwarding needs no priority. Clock gates replace the enables. It costs more flops.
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
  logic [19:0] addresses;
  logic [63:0] words;
  logic [7:0]  present, newest;
  logic [3:0]  valid_q, free_q, head_q, young_q, tail, same, merge, head_d;
  logic        storing, merges, room, twin_q;

  assign storing   = request && write;
  assign tail      = free_q & ({valid_q[2:0], valid_q[3]} | head_q);
  assign merge     = same & young_q;
  assign merges    = merge != '0;
  assign room      = free_q != '0;
  assign accepted  = storing && (merges || room);
  assign mem_valid = !(&free_q);

  always @* begin
    {mem_address, mem_strobes, mem_high, mem_low, found, found_high, found_low} = '0;
    for (int i = 0; i < 4; i++) begin
      {mem_address, mem_strobes} |= {7{head_q[i]}} & {addresses[5*i+:5], present[2*i+:2]};
      {mem_high, mem_low} |= {16{head_q[i]}} & words[16*i+:16];
      found |= {2{same[i]}} & ({2{valid_q[i] && request && !write}} & newest[2*i+:2]);
      found_low |= {8{same[i]}} & ({8{valid_q[i] && newest[2*i]}} & words[16*i+:8]);
      found_high |= {8{same[i]}} & ({8{valid_q[i] && newest[2*i+1]}} & words[16*i+8+:8]);
    end
  end

  for (genvar i = 0; i < 4; i++) begin : g_slot
    logic [7:0] low_q, high_q;
    logic [4:0] address_q;
    logic [1:0] carried, take, present_q, newest_q, overtaken;

    assign same[i]   = address_q == address;
    assign carried   = strobes & {2{storing}};
    assign take      = {2{free_q[i]}} | {2{same[i]}} & (carried & {2{young_q[i]}});
    assign overtaken = {2{same[i]}} & (carried & {2{head_q[i]}}) & {2{room || twin_q}};

    logic tag_en_l, tag_clk;
    always_latch if (!clk) tag_en_l = free_q[i];
    assign tag_clk = clk & tag_en_l;
    logic low_en_l, low_clk;
    always_latch if (!clk) low_en_l = take[0];
    assign low_clk = clk & low_en_l;
    logic high_en_l, high_clk;
    always_latch if (!clk) high_en_l = take[1];
    assign high_clk = clk & high_en_l;

    always_ff @(posedge tag_clk) address_q <= address;
    always_ff @(posedge low_clk) {present_q[0], low_q} <= {strobes[0], data[7:0]};
    always_ff @(posedge high_clk) {present_q[1], high_q} <= {strobes[1], data[15:8]};
    always_ff @(posedge clk) newest_q <= take & strobes | {2{valid_q[i]}} & newest_q & ~overtaken;

    assign {addresses[5*i+:5], words[16*i+:16]} = {address_q, high_q, low_q};
    assign {present[2*i+:2], newest[2*i+:2]}    = {present_q, newest_q};
  end

  // The oldest entry has a younger one with its address, which takes a store even if there is no
  // room.
  always_ff @(posedge clk) begin
    twin_q <= mem_valid && !mem_ready && (twin_q || storing && room && |(same & head_q));
  end

  // Whether the store merges is known last, so it goes through the last gate.
  logic [3:0] staying, joining;
  assign staying = valid_q & ~(head_q & {4{mem_ready}}) & {4{!rst}};
  assign joining = tail & {4{storing && !rst}};
  assign head_d  = rst ? 4'd1 : mem_valid && mem_ready ? {head_q[2:0], head_q[3]} : head_q;
  assign valid_q = ~free_q;

  always_ff @(posedge clk) begin
    free_q  <= ~(staying | joining & {4{!merges}});
    young_q <= staying & ~head_d | (joining & ~head_d) & {4{!merges}};
    head_q  <= head_d;
  end
endmodule
