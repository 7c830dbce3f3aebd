// A carry-save accumulator whose carries go round the ring. Three more stages settle those that are
// left at the end, with a prefix tree on the ring. It takes about 150 flops.
module internet_checksum (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] word,
  input  logic        last,
  output logic        out_valid,
  output logic [15:0] checksum
);
  logic [15:0] kept, carries_n_q, sums, carries, sums1_q, carries1_q, make, pass, make2, pass2;
  logic [15:0] half2_q, half3_q, make4, pass4, make8_q, pass8_q, make16;
  logic [2:0]  valid_q;

  // Stored inverted, which saves gates.
  logic [15:0] make2_n_q, pass2_n_q, sums_n_q;

  assign make2 = ~make2_n_q;
  assign pass2 = ~pass2_n_q;
  assign kept  = ~sums_n_q;

  function automatic logic [15:0] turn(input logic [15:0] bits, input int places);
    turn = 16'({bits, bits} >> 16 - places);
  endfunction

  assign sums    = (kept ^ word) ^ ~carries_n_q;
  assign carries = turn((kept & word) | (~carries_n_q & (kept ^ word)), 1);

  logic word_en_l, word_clk;
  always_latch if (!clk) word_en_l = in_valid || rst;
  assign word_clk = clk & word_en_l;

  always_ff @(posedge word_clk) begin
    sums_n_q    <= ~(last || rst ? 16'd0 : sums);
    carries_n_q <= last || rst ? 16'hffff : ~carries;
  end

  assign make   = sums1_q & carries1_q;
  assign pass   = sums1_q | carries1_q;
  assign make4  = make2 | (pass2 & turn(make2, 2));
  assign pass4  = pass2 & turn(pass2, 2);
  assign make16 = make8_q | (pass8_q & turn(make8_q, 8));

  always_ff @(posedge clk) begin
    valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid && last};

    sums1_q    <= sums;
    carries1_q <= carries;

    half2_q   <= sums1_q ^ carries1_q;
    make2_n_q <= ~(make | (pass & turn(make, 1)));
    pass2_n_q <= ~(pass & turn(pass, 1));

    half3_q <= half2_q;
    make8_q <= make4 | (pass4 & turn(make4, 4));
    pass8_q <= pass4 & turn(pass4, 4);
  end

  assign checksum  = half3_q ~^ turn(make16, 1);
  assign out_valid = valid_q[2];
endmodule
