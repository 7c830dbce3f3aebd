// A pipeline that takes a block in every cycle. The first round comes straight from the inputs, and
// the others take two stages each, with one XOR in a stage. It needs many flops.
module simon_rounds (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] block,
  input  logic [63:0] key,
  input  logic        decrypt,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [31:0] result
);
  function automatic logic [15:0] rol(input logic [15:0] word, input int places);
    rol = word << places | word >> 16 - places;
  endfunction

  // Two terms whose XOR is f(x) ^ rest.
  function automatic logic [31:0] terms(input logic [15:0] x, rest);
    terms = {~(rol(x, 1) & rol(x, 8)), rol(x, 2) ~^ rest};
  endfunction

  // The whole pipeline stops while a result waits. `out_valid` has a copy that only does that.
  logic [4:0] valid_q;
  logic owed_q, pipe_en_l, pipe_clk;
  always_latch if (!clk) pipe_en_l = !owed_q || (out_ready || rst);
  assign pipe_clk = clk & pipe_en_l;

  always_ff @(posedge pipe_clk) {owed_q, valid_q} <= rst ? 6'd0 : {valid_q, in_valid};

  logic empty_q;
  always_ff @(posedge pipe_clk) empty_q <= rst || !valid_q[4];
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || out_ready;

  logic [63:0] keys;
  logic [31:0] first, second_q, third_q, fourth_q, keys1_n_q, keys2_q;
  logic [15:0] x1_q, x1_late_q, x2_q, x2_late_q, x3_q, x3_late_q;
  logic [15:0] rest2_q, rest3_q, rest4_q, key3_q, key4_q;

  for (genvar i = 0; i < 4; i++)
    assign keys[16*i+:16] = decrypt ? key[48-16*i+:16] : key[16*i+:16];
  assign first = terms(block[31:16], block[15:0]);

  always_ff @(posedge pipe_clk) begin
    x1_q      <= first[31:16] ^ first[15:0] ^ keys[15:0];
    rest2_q   <= block[31:16] ^ keys[31:16];
    keys1_n_q <= ~keys[63:32];

    {second_q, x1_late_q, keys2_q} <= {terms(x1_q, rest2_q), x1_q, ~keys1_n_q};

    x2_q    <= second_q[31:16] ^ second_q[15:0];
    rest3_q <= x1_late_q ^ keys2_q[15:0];
    key3_q  <= keys2_q[31:16];

    {third_q, x2_late_q, key4_q} <= {terms(x2_q, rest3_q), x2_q, key3_q};

    x3_q    <= third_q[31:16] ^ third_q[15:0];
    rest4_q <= x2_late_q ^ key4_q;

    {fourth_q, x3_late_q} <= {terms(x3_q, rest4_q), x3_q};
  end

  assign result = {x3_late_q, fourth_q[31:16] ^ fourth_q[15:0]};
endmodule
