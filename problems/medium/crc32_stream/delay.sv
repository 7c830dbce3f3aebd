// A byte a cycle. The value is kept in another basis, in which a whole byte steps it like a ring
// generator, with one tap at most for each bit. Pipelined XOR trees lead in and out. It takes
// hundreds of flops.
module crc32_stream (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic        first,
  input  logic [7:0]  data,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [31:0] crc
);
  localparam int Ranks = 10;

  // Bit i takes bit i - 1 and, unless it is 0, bit Taps[i]. Each loop is one term of the
  // polynomial.
  localparam logic [79:0] Taps = {
    5'd0, 5'd22, 5'd18, 5'd27, 5'd20, 5'd29, 5'd29, 5'd31,
    5'd28, 5'd30, 5'd31, 5'd0, 5'd30, 5'd31, 5'd31, 5'd31
  };

  // Word i says which bits of {first, data} go into bit i of the ring.
  localparam logic [287:0] Into = {
    9'h00c, 9'h08a, 9'h014, 9'h092, 9'h158, 9'h0be, 9'h140, 9'h1c4,
    9'h11a, 9'h0da, 9'h1aa, 9'h014, 9'h064, 9'h1f0, 9'h1fc, 9'h04a,
    9'h1cc, 9'h038, 9'h1e2, 9'h0aa, 9'h1aa, 9'h0b4, 9'h0b2, 9'h010,
    9'h118, 9'h028, 9'h1f4, 9'h006, 9'h1ae, 9'h00c, 9'h151, 9'h070
  };

  // Word i says which bits of the ring make bit i of the value.
  localparam logic [1023:0] OutOf = {
    32'h5c37fdd0, 32'hc3b42d42, 32'hf67584b2, 32'h3890f236, 32'hcd9df574, 32'h52a767a2,
    32'h456f16c2, 32'hbe26fe6e, 32'hdf62bd18, 32'hc2dd86e8, 32'h4e7b93b0, 32'h260ca2d4,
    32'h92b1cb54, 32'hc4ea78d2, 32'h0b26ef8e, 32'h0160d286, 32'h5d77e840, 32'hbf1afc58,
    32'h5944443e, 32'ha2ddaa46, 32'ha3dabca8, 32'h8c241a10, 32'h36368cd8, 32'h9debecf4,
    32'h202da9e2, 32'he98eda14, 32'h4af4d4f8, 32'h297945aa, 32'h3b489500, 32'haae875da,
    32'hf662570a, 32'h3e0f325d
  };

  // The last valid bit is kept in both senses, so that one copy drives the clock gate alone.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving;

  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !valid_q[Ranks-1] || leaving;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  logic [31:0] ring, late_q;
  logic        idle_q;

  always_ff @(posedge step_clk) {idle_q, late_q} <= {!valid_q[1], ring};

  logic ring_en_l, ring_clk;
  always_latch if (!clk) ring_en_l = !(idle_q || (valid_q[Ranks-1] && !out_ready));
  assign ring_clk = clk & ring_en_l;

  // Synthesis merges the flops that hold the same sum.
  for (genvar i = 0; i < 32; i++) begin : g_bit
    localparam logic [8:0] Sum = Into[9*i+:9];
    localparam int Tap = i < 16 ? Taps[5*(i%16)+:5] : 0;

    logic [2:0] thirds_q;
    logic       other_q, low_q, high_q, flipped_q, if_zero_q, if_one_q, bit_q, fed;

    assign fed     = (i > 0 && ring[(i+31)%32]) != (Tap > 0 && ring[Tap]);
    assign ring[i] = bit_q;

    // A first byte makes the bit's next value the same whatever it is fed. Both are inverted.
    always_ff @(posedge step_clk) begin
      thirds_q  <= {^({first, data[7:6]} & Sum[8:6]), ^(data[5:3] & Sum[5:3]),
                    ^(data[2:0] & Sum[2:0])};
      other_q   <= ^({first, data[7:6]} & Sum[8:6]) == first;
      low_q     <= ^thirds_q[1:0];
      high_q    <= thirds_q[2];
      flipped_q <= other_q;
      if_zero_q <= low_q == high_q;
      if_one_q  <= low_q == flipped_q;
    end

    always_ff @(posedge ring_clk) bit_q <= !(fed ? if_one_q : if_zero_q);

    localparam logic [31:0] Row = OutOf[32*i+:32];

    logic [15:0] twos_q;
    logic [7:0]  fours_q;
    logic [3:0]  eights_q;
    logic [1:0]  halves_q;
    logic        crc_q;

    always_ff @(posedge step_clk) begin
      for (int k = 0; k < 16; k++) twos_q[k] <= ^(late_q[2*k+:2] & Row[2*k+:2]);
      for (int k = 0; k < 8; k++) fours_q[k] <= ^twos_q[2*k+:2];
      for (int k = 0; k < 4; k++) eights_q[k] <= ^fours_q[2*k+:2];
      for (int k = 0; k < 2; k++) halves_q[k] <= ^eights_q[2*k+:2];
      crc_q <= ~^halves_q;
    end

    assign crc[i] = crc_q;
  end
endmodule
