// Works out strobes, rotated store data and one-hot selects while it takes the request, so outputs
// are a gate or two from a flop. Gated registers follow the request while idle. Costs more flops.
module load_store_unit (
  input  logic        clk,
  input  logic        rst,
  input  logic        req_valid,
  output logic        req_ready,
  input  logic        req_store,
  input  logic [1:0]  req_size,
  input  logic        req_unsigned,
  input  logic [7:0]  req_address,
  input  logic [31:0] req_data,
  output logic        mem_valid,
  output logic        mem_write,
  output logic [5:0]  mem_address,
  output logic [3:0]  mem_strobes,
  output logic [31:0] mem_wdata,
  input  logic        mem_ack,
  input  logic        mem_error,
  input  logic [31:0] mem_rdata,
  output logic        done,
  output logic        fault,
  output logic [31:0] result
);
  logic [31:0] rotated;
  logic [23:0] first_q;
  logic [15:0] now_q;
  logic [7:0]  lanes;
  logic [5:0]  word_q, flips_q;
  logic [3:0]  offset, bytes, offset_q, byte_sign_q, upper_sign_q, later_q, tops;
  logic [2:0]  kept_q;
  logic        idle_q, busy_q, second_q, single_q, opening_q, split;

  assign bytes  = {req_size[1], req_size[1], req_size != '0, 1'b1};
  assign lanes  = 8'(bytes) << req_address[1:0];
  assign split  = req_size[1] ? |req_address[1:0] : req_size[0] && &req_address[1:0];
  for (genvar n = 0; n < 4; n++) assign offset[n] = req_address[1:0] == 2'(n);

  logic request_en_l, request_clk;
  always_latch if (!clk) request_en_l = idle_q;
  assign request_clk = clk & request_en_l;
  always_ff @(posedge request_clk) begin
    mem_write <= req_store;
    word_q    <= req_address[7:2];
    offset_q  <= offset;
    single_q  <= !split;
    later_q   <= lanes[7:4];

    byte_sign_q  <= {4{!req_unsigned && req_size == '0}} & offset;
    upper_sign_q <= {4{!req_unsigned && !req_size[1]}}
        & (req_size[0] ? {offset[2:0], offset[3]} : offset);
    for (int i = 0; i < 6; i++) flips_q[i] <= &(req_address[7:2] | 6'h3f << i);

    // Byte k of a load comes from the last word, or was kept from the one before.
    for (int k = 0; k < 3; k++) kept_q[k] <= split && bytes[k] && |(offset & 4'hf >> k);
    for (int k = 0; k < 4; k++) now_q[4*k+:4] <= offset & {4{bytes[k]}} & ~({4{split}} & 4'hf >> k);
  end

  logic [31:0] data_q;
  always_ff @(posedge request_clk)
    data_q <= 32'(({2{req_data}} << {req_address[1:0], 3'b000}) >> 32);

  always @* begin
    rotated = '0;
    for (int n = 1; n < 4; n++) rotated |= {32{offset_q[n]}} & mem_rdata >> 8 * n;
  end

  logic first_en_l, first_clk;
  always_latch if (!clk) first_en_l = opening_q;
  assign first_clk = clk & first_en_l;
  always_ff @(posedge first_clk) first_q <= rotated[23:0];

  logic [3:0] strobes_q;
  always_ff @(posedge clk) strobes_q <= idle_q ? lanes[3:0] : mem_ack ? later_q : strobes_q;

  assign mem_strobes = strobes_q;
  assign req_ready   = !busy_q;
  assign mem_valid   = busy_q;
  assign mem_address = word_q ^ flips_q & {6{second_q}};
  assign done        = busy_q && mem_ack && (mem_error || single_q || second_q);
  assign fault       = mem_error;
  assign tops        = {mem_rdata[31], mem_rdata[23], mem_rdata[15], mem_rdata[7]};

  for (genvar k = 0; k < 4; k++) begin : g_lane
    logic [7:0] loaded;
    logic       sign;

    always @* begin
      loaded = k < 3 ? first_q[8*(k%3)+:8] & {8{kept_q[k%3]}} : 8'd0;
      for (int n = 0; n < 4; n++) loaded |= mem_rdata[8*((k+n)%4)+:8] & {8{now_q[4*k+n]}};
    end

    assign sign              = k > 0 && |(tops & (k == 1 ? byte_sign_q : upper_sign_q));
    assign result[8*k+:8]    = loaded | {8{sign}};
    assign mem_wdata[8*k+:8] = data_q[8*k+:8] & {8{mem_strobes[k]}};
  end

  always_ff @(posedge clk) begin
    busy_q    <= !rst && (idle_q ? req_valid : !done);
    idle_q    <= rst || (idle_q ? !req_valid : done);
    second_q  <= busy_q && (second_q || mem_ack);
    opening_q <= !(busy_q && (second_q || mem_ack));
  end
endmodule
